"""A git directory that is read-only under a work tree that is not, as in an agent's sandbox."""

import json
import subprocess

import pytest

from tests.repos import SYNCD, Repo

# The mount lasts as long as the command, in a namespace of its own.
_SANDBOX = 'mount --bind .git .git && mount -o remount,ro,bind .git && exec "$@"'
_COSTLY = ["touch", "../spent"]


@pytest.fixture
def sandboxed(tmp_path, needs):
    """Returns a function that runs syncd in the sandbox, on a walk that has edited a file."""
    repo = Repo.create(tmp_path / "sandboxed")
    prefix = [needs("unshare"), "--map-root-user", "--mount", "sh", "-c", _SANDBOX, "sh"]
    if subprocess.run([*prefix, "true"], cwd=repo.path, capture_output=True).returncode:
        pytest.skip("cannot make a read-only mount here")
    criterion = {"id": "c", "description": "C", "check": {"command": _COSTLY}}
    case = {"id": "c", "prompt": "Hi", "assertions": [{"contains": "Hi"}]}
    files = {
        ".syncd.yaml": {"format": 1, "require": [{"files": ["code"], "paths": ["p"]}]},
        "directives/a.yaml": {"description": "A", "acceptance_criteria": [criterion]},
        "paths/p.yaml": "steps: [a]\n",
        "evals/s.yaml": {"subject": {"command": _COSTLY}, "cases": [case]},
    }
    repo.commit(files | {"code": "old\n"})
    repo.git("switch", "-q", "-c", "work")
    repo.syncd("trust", "--yes")
    repo.syncd("start", "p")
    repo.write({"code": "new\n"})

    def run(*arguments):
        command = [*prefix, *SYNCD, "--json", *arguments]
        return json.loads(subprocess.run(command, cwd=repo.path, capture_output=True).stdout)

    return run


@pytest.mark.parametrize(
    ("command", "way_out"),
    [
        ("done a", "the MCP tool `done`"),
        ("state set a=1", "the MCP tool `set_state`"),
        ("eval s", "permission to write"),
        ("trust --revoke", "permission to write"),
    ],
)
def test_a_write_names_the_way_out_before_it_runs_anything(sandboxed, tmp_path, command, way_out):
    assert way_out in sandboxed(*command.split())["error"]["hint"]
    assert not (tmp_path / "spent").exists()


def test_status_lists_an_edit_that_it_cannot_store(sandboxed):
    assert [entry["file"] for entry in sandboxed("status")["unwalked"]] == ["code"]


def test_a_dry_run_works(sandboxed):
    assert sandboxed("eval", "s", "--dry-run")["dry_run"]
