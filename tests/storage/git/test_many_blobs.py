"""The content of many new files is kept in packs."""

import pytest

from syncd.storage.git import many_blobs, work_tree
from syncd.storage.git.versions import get_blob
from tests.storage.helpers import assert_fsck_is_silent, list_pack_suffixes, open_store

FILES = {f"new/{number}.txt": f"line {number}\n" for number in range(6)}


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch):
    monkeypatch.setattr(work_tree, "_FEWEST_TO_PACK", 2)


def keep_new_files(repo, files):
    """Return the files whose blobs the repository then has."""
    repo.write(files)
    store = open_store(repo)
    versions = work_tree.inspect_work_tree(store).files
    work_tree.keep_versions(store, versions)
    return {file for file, version in versions.items() if store.has(get_blob(version))}


def test_they_make_no_loose_object(repo):
    before = set(repo.path.glob(".git/objects/??/*"))
    assert keep_new_files(repo, FILES) == FILES.keys()
    assert set(repo.path.glob(".git/objects/??/*")) == before


def test_a_full_pack_is_followed_by_another(repo, monkeypatch):
    monkeypatch.setattr(many_blobs, "_MOST_BYTES_IN_A_PACK", 20)
    assert keep_new_files(repo, FILES) == FILES.keys()
    assert list_pack_suffixes(repo) == [".idx", ".idx", ".pack", ".pack"]
    assert_fsck_is_silent(repo)


def test_git_keeps_what_differs_from_its_blob(repo):
    repo.git("config", "core.autocrlf", "input")
    (repo.path / "link").symlink_to("crlf.txt")
    assert keep_new_files(repo, FILES | {"crlf.txt": b"a\r\n"}) == {*FILES, "crlf.txt", "link"}


def test_a_large_file_is_not_kept(repo):
    large = {"large.txt": b"a" * (work_tree.LARGEST_TEXT + 1)}
    assert keep_new_files(repo, FILES | large) == FILES.keys()
