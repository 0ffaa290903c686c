"""Hooks that the last release left in users' clones. released/hook.sh must never be edited."""

import shlex
import sys
import zlib
from pathlib import Path

import pytest

TEMPLATE = (Path(__file__).parent / "released/hook.sh").read_text("utf-8")
# Each hook, and what ends its last line.
HOOKS = {
    "pre-commit": "",
    "pre-merge-commit": "",
    "post-commit": " || true",
    "post-merge": " || true",
    "pre-push": " || true",
}
SUITE = """
subject: {path: p}
run_on: [commit]
cases: [{id: ends, assertions: [{ends: completed}]}]
"""


def write_as_released(file, hook):
    text = TEMPLATE.replace("@HOOK@", hook).replace("@UNLESS@", HOOKS[hook])
    text = text.replace("@PYTHON@", shlex.quote(sys.executable))
    file.write_text(text.replace("@SEAL@", f"{zlib.crc32(text.encode()):08x}"))
    file.chmod(0o755)


@pytest.fixture
def clone(repo, remote):
    folder = repo.path / ".git/hooks"
    folder.mkdir(exist_ok=True)
    for hook in HOOKS:
        write_as_released(folder / hook, hook)
    return repo


def test_a_broken_commit_is_refused(clone):
    clone.write({"directives/a.yaml": "descripton: A\n"})
    clone.git("add", "-A")
    ran = clone.try_git("commit", "-m", "Broken")
    assert ran.code == 1
    assert "syncd refused this commit" in ran.err


def test_a_sound_commit_is_made_then_evaluated(clone):
    clone.write(
        {
            "directives/a.yaml": "description: A\n",
            "paths/p.yaml": "steps: [a]\n",
            "evals/s.yaml": SUITE,
        }
    )
    clone.git("add", "-A")
    assert clone.try_git("commit", "-qm", "Sound") == (0, "", "syncd: 1 case passed in s.\n")


def test_a_push_takes_the_records_along(clone, remote):
    clone.syncd("state", "set", "k=1")
    clone.git("push", "-q")
    assert "syncd-records" in remote.git("branch")


def test_doctor_finds_them_in_order(clone):
    assert {checkup["status"] for checkup in clone.syncd("doctor")} == {"ok"}


def test_uninstall_knows_them_for_its_own(clone):
    assert {result["action"] for result in clone.syncd("hooks", "uninstall")} == {"removed"}
