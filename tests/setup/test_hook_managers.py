"""The real programs, set up with the very lines that the manual gives."""

import json
import os
import re
import shutil
import subprocess

import pytest

from syncd.setup.git_hooks.scripts import HOOKS
from tests.repos import PROJECT, Repo

MANUAL = (PROJECT / "docs/guides/hook-managers.md").read_text("utf-8")


@pytest.fixture
def repo(repo, remote):
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": "steps: [a]\n"})
    return repo


def documented(file):
    return re.search(rf"^# {re.escape(file)}\n(.*?)^(```|# )", MANUAL, re.DOTALL | re.MULTILINE)[1]


def run(repo, *command):
    done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 0, done


def refuses_a_deletion(repo):
    repo.commit()
    health = {one["name"]: one["status"] for one in json.loads(repo.run("doctor", "--json").out)}
    assert health["pre-commit"] == "ok"
    assert repo.try_git("commit", "--allow-empty", "-m", "Sound").code == 0
    repo.git("rm", "-q", "directives/a.yaml")
    ran = repo.try_git("commit", "-m", "Broken")
    return ran.code != 0 and "there is no directive `a`" in ran.out + ran.err


def syncs_with_a_push(repo):
    repo.git("reset", "-q", "--hard")
    repo.commit({"notes.txt": "Something to push"})
    health = {one["name"]: one["status"] for one in json.loads(repo.run("doctor", "--json").out)}
    assert set(health.values()) == {"ok"}, health
    repo.syncd("start")
    repo.git("push", "-q")
    return "syncd-records" in repo.git("ls-remote", "origin")


def test_pre_commit_installs_the_hook_from_a_clone(repo, tmp_path, real_home):
    """pre-commit builds syncd from the clone in an environment of its own, so this needs a package index."""
    clone = Repo.create(tmp_path / "syncd")
    for name in ("syncd", "schemas", "hooks", "directives", "paths", "evals"):
        shutil.copytree(
            PROJECT / name, clone.path / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, clone.path)
    config = documented(".pre-commit-config.yaml").replace("URL_OF_SYNCD", str(clone.path))
    repo.write({".pre-commit-config.yaml": config.replace("TAG_OR_COMMIT", clone.commit())})
    # pip's settings and cache are in the real home.
    command = ["pre-commit", "install", "--install-hooks"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRE_COMMIT_HOME", str(tmp_path / "environments"))
        subprocess.run(command, cwd=repo.path, env=os.environ | {"HOME": real_home}, check=True)
        assert refuses_a_deletion(repo)
        assert syncs_with_a_push(repo)


def test_husky(repo, needs):
    run(repo, needs("husky"))
    repo.write({f".husky/{hook}": documented(f".husky/{hook}") for hook in HOOKS})
    assert refuses_a_deletion(repo)
    assert syncs_with_a_push(repo)


def test_lefthook(repo, needs):
    repo.write({"lefthook.yml": documented("lefthook.yml")})
    run(repo, needs("lefthook"), "install")
    assert refuses_a_deletion(repo)
    assert syncs_with_a_push(repo)
