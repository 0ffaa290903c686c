"""The daemon remembers that the definitions were all committed, and forgets it in time."""

import shutil
from contextlib import closing

import pytest

from syncd.base.location import locate
from syncd.daemon import clean_trees
from syncd.daemon.inotify import can_watch
from syncd.repo.checkout import Checkout


@pytest.fixture
def ask(repo):
    if not can_watch(str(repo.path)):
        pytest.skip("this file system cannot be watched")
    repo.write({".git/info/exclude": "hidden.yaml\n", "directives/hidden.yaml": "{}"})
    repo.commit({"directives/deep/a.yaml": "description: One\n"})
    trees = clean_trees.CleanTrees()
    with closing(Checkout(locate(str(repo.path)))) as checkout:

        def ask():
            return trees.list_uncommitted(checkout, ["directives", "later/paths"])

        assert ask() == []
        yield ask
    trees.keep_only([])


def test_git_is_not_asked_again_while_nothing_changes(repo, ask, monkeypatch):
    monkeypatch.setattr(clean_trees, "list_uncommitted", None)
    assert ask() == []


@pytest.mark.parametrize(
    "file", ["directives/deep/a.yaml", "directives/new/b.yaml", "later/paths/p.yaml"]
)
def test_a_written_file_is_seen_at_once(repo, ask, file):
    repo.write({file: "description: Two\n"})
    assert ask() == [file]


def test_a_file_in_a_folder_that_came_later_is_seen(repo, ask):
    (repo.path / "later/paths/deep").mkdir(parents=True)
    assert ask() == []
    repo.write({"later/paths/deep/p.yaml": "{}"})
    assert ask() == ["later/paths/deep/p.yaml"]


def test_a_removed_folder_is_seen(repo, ask):
    shutil.rmtree(repo.path / "directives")
    assert ask() == ["directives/deep/a.yaml"]


def test_a_change_to_the_staging_area_is_seen(repo, ask):
    repo.git("rm", "-q", "--cached", "directives/deep/a.yaml")
    assert ask() == ["directives/deep/a.yaml"]


def test_a_branch_that_moves_is_seen(repo, ask):
    repo.git("update-ref", repo.git("symbolic-ref", "HEAD"), "HEAD~")
    assert ask() == ["directives/deep/a.yaml"]


def test_a_file_that_is_no_longer_ignored_is_seen(repo, ask):
    repo.write({".git/info/exclude": ""})
    assert ask() == ["directives/hidden.yaml"]


def test_too_many_folders_are_left_to_git(repo, ask, monkeypatch):
    monkeypatch.setattr(clean_trees, "_MOST_FOLDERS", 1)
    (repo.path / "directives/new").mkdir()
    assert ask() == []
    repo.write({"directives/new/b.yaml": "{}"})
    assert ask() == ["directives/new/b.yaml"]
