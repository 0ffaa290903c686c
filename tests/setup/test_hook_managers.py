"""The real hook managers, set up with the very lines that the manual gives."""

import os
import re
import shutil
import subprocess

import pytest

from syncd.setup.git_hooks.scripts import HOOKS
from tests.repos import PROJECT, Repo
from tests.setup.checkups import run_doctor

MANUAL = (PROJECT / "docs/guides/hook-managers.md").read_text("utf-8")


@pytest.fixture
def repo(repo, remote):
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": "steps: [a]\n"})
    return repo


def quote_manual(file):
    return re.search(rf"^# {re.escape(file)}\n(.*?)^(```|# )", MANUAL, re.DOTALL | re.MULTILINE)[1]


def run(repo, *command):
    process = subprocess.run(command, cwd=repo.path, capture_output=True, text=True)
    assert process.returncode == 0, process


def assert_a_deletion_is_refused(repo):
    repo.commit()
    assert run_doctor(repo)["pre-commit"]["status"] == "ok"
    assert repo.try_git("commit", "--allow-empty", "-m", "Sound").code == 0
    repo.git("rm", "-q", "directives/a.yaml")
    ran = repo.try_git("commit", "-m", "Broken")
    assert ran.code != 0
    assert "there is no directive `a`" in ran.out + ran.err


def assert_a_push_syncs(repo):
    repo.git("reset", "-q", "--hard")
    repo.commit({"notes.txt": "Something to push"})
    checkups = run_doctor(repo)
    assert {checkup["status"] for checkup in checkups.values()} == {"ok"}, checkups
    repo.syncd("start")
    repo.git("push", "-q")
    assert "syncd-records" in repo.git("ls-remote", "origin")


def test_pre_commit_installs_the_hook_from_a_clone(repo, tmp_path, real_home):
    """pre-commit builds syncd in an environment of its own, so this needs a package index."""
    clone = Repo.create(tmp_path / "syncd")
    for name in ("syncd", "schemas", "hooks", "directives", "paths", "evals"):
        shutil.copytree(
            PROJECT / name, clone.path / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, clone.path)
    config = quote_manual(".pre-commit-config.yaml").replace("URL_OF_SYNCD", str(clone.path))
    repo.write({".pre-commit-config.yaml": config.replace("TAG_OR_COMMIT", clone.commit())})
    # pip's settings and cache are in the real home.
    command = ["pre-commit", "install", "--install-hooks"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRE_COMMIT_HOME", str(tmp_path / "environments"))
        subprocess.run(command, cwd=repo.path, env=os.environ | {"HOME": real_home}, check=True)
        assert_a_deletion_is_refused(repo)
        assert_a_push_syncs(repo)


def test_husky_runs_the_hooks(repo, needs):
    run(repo, needs("husky"))
    repo.write({f".husky/{hook}": quote_manual(f".husky/{hook}") for hook in HOOKS})
    assert_a_deletion_is_refused(repo)
    assert_a_push_syncs(repo)


def test_lefthook_runs_the_hooks(repo, needs):
    repo.write({"lefthook.yml": quote_manual("lefthook.yml")})
    run(repo, needs("lefthook"), "install")
    assert_a_deletion_is_refused(repo)
    assert_a_push_syncs(repo)
