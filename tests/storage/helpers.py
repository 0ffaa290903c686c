"""Ways to reach a test repository's objects directly."""

from syncd.base.location import locate
from syncd.storage.git.store import Store

AUTHOR = ("Test", "test@example.invalid")


def open_store(repo):
    return Store(locate(str(repo.path)))


def list_files(repo, revision, *folders):
    return repo.git("ls-tree", "-r", "--name-only", revision, *folders).split()


def list_pack_suffixes(repo):
    return sorted(file.suffix for file in (repo.path / ".git/objects/pack").iterdir())


def assert_fsck_is_silent(repo):
    ran = repo.try_git("fsck", "--strict", "--full", "--no-dangling")
    assert ran.code == 0, ran
    assert ran.out == ""
