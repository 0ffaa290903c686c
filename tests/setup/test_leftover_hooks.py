"""Hooks that are still installed after the program, or the repository's use of it, has gone."""

import shutil
import sys
import venv

import pytest

from tests.setup.programs import take_syncd_off_the_path

# Each way of installing, with what can go missing.
LOSSES = [
    ("old_git", "python"),
    ("old_git", "package"),
    ("new_git", "python"),
    ("new_git", "package"),
    ("new_git", "scripts"),
]


@pytest.fixture(params=LOSSES, ids="-".join)
def abandoned(request, repo, remote, monkeypatch, tmp_path):
    """A repository with syncd's hooks, which cannot start syncd."""
    git, lost = request.param
    request.getfixturevalue(git)
    if lost == "package":
        venv.create(tmp_path / "environment", symlinks=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "environment/bin/python"))
        repo.syncd("hooks", "install")
    if lost == "scripts":
        shutil.rmtree(repo.path / ".git/syncd")
    take_syncd_off_the_path(monkeypatch)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return repo


def try_to_commit(repo):
    return repo.try_git("commit", "-q", "--allow-empty", "-m", "Try")


def test_a_repository_that_uses_syncd_refuses_with_the_remedy(abandoned):
    ran = try_to_commit(abandoned)
    assert ran.code == 1
    assert "syncd hooks install" in ran.err


def test_a_staged_config_counts_as_using_syncd(abandoned):
    (abandoned.path / ".syncd.yaml").unlink()
    assert try_to_commit(abandoned).code == 1


def test_a_repository_that_uses_syncd_can_still_push(abandoned):
    assert abandoned.try_git("push", "-q", "origin", "main:other").code == 0


def test_every_hook_is_silent_once_syncd_is_removed(abandoned):
    abandoned.git("rm", "-q", ".syncd.yaml")
    assert try_to_commit(abandoned) == (0, "", "")
    abandoned.git("branch", "side", abandoned.git("commit-tree", "HEAD:", "-p", "HEAD", "-m", "S"))
    assert abandoned.try_git("merge", "-q", "--no-ff", "--no-edit", "side") == (0, "", "")
    assert abandoned.try_git("push", "-q") == (0, "", "")


def test_a_branch_without_syncd_commits_freely(abandoned):
    abandoned.git("switch", "-q", "--orphan", "pages")
    assert try_to_commit(abandoned) == (0, "", "")
