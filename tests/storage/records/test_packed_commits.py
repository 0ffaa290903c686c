"""A commit is written as one pack."""

import os
import random

import pytest

from syncd.storage.git import packs, repack
from syncd.storage.git.trees import edit_tree
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import RECORDS, TRANSCRIPTS
from tests.storage.helpers import assert_fsck_is_silent, list_pack_suffixes, open_store

# git sorts a folder as if its name ended in a slash.
NAMES = ("a.json", "a/b", "a-b", "a0", "é/ü", "deep/er/still")
# A pack spends one more byte on a size at 16, 2,048 and so on.
SIZES = (0, 15, 16, 2047, 2048, 2**18)
FILES = {
    **{name: name.encode() for name in NAMES},
    **{f"sizes/{size}": random.Random(size).randbytes(size) for size in SIZES},
    "twin": b"a0",
}
FEW_FILES = {"a/kept": b"Kept", "other/kept": b"Kept too"}


@pytest.fixture
def store(repo):
    return open_store(repo)


def commit_files(store, files):
    with open_journal(store, "origin") as journal:
        journal.commit_files(TRANSCRIPTS, "Some files", files)


@pytest.mark.parametrize("far_offset", [1 << 31, 100], ids=["small", "as if over 2 GiB"])
def test_a_commit_is_one_pack_with_the_tree_that_loose_objects_would_give(
    repo, store, monkeypatch, far_offset
):
    monkeypatch.setattr(packs, "_FAR_OFFSET", far_offset)
    commit_files(store, FEW_FILES)
    commit_files(store, FILES)
    assert list_pack_suffixes(repo) == [".idx", ".idx", ".pack", ".pack"]
    assert_fsck_is_silent(repo)
    repo.git("verify-pack", *(repo.path / ".git/objects/pack").glob("*.idx"))

    expected = FEW_FILES | FILES
    blobs = {name: repo.git("rev-parse", f"{TRANSCRIPTS.ref}:{name}") for name in expected}
    assert {name: store.read(blob) for name, blob in blobs.items()} == expected
    assert edit_tree(store, None, blobs) == store.find_tree(store.ref(TRANSCRIPTS.ref))


def test_a_reader_that_was_already_open_sees_a_commit_from_a_linked_worktree(repo, store):
    store.head()
    commit_files(open_store(repo.worktree("linked")), FILES)
    items = store.items(store.find_tree(store.ref(TRANSCRIPTS.ref)))
    assert store.read(items["a0"].id) == b"a0"


def test_a_commit_is_flushed_to_disk_before_its_ref_moves(repo, store, monkeypatch):
    flushed_inodes = set()
    fsync = os.fsync

    def log_fsync(descriptor):
        fsync(descriptor)
        if store.ref(TRANSCRIPTS.ref) is None:
            flushed_inodes.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", log_fsync)
    commit_files(store, FILES)
    folder = repo.path / ".git/objects/pack"
    assert flushed_inodes == {file.stat().st_ino for file in (folder, *folder.iterdir())}


def test_a_repack_just_before_the_ref_moves_loses_nothing(repo, store, monkeypatch):
    move_ref = store.move_ref

    def repack_then_move(*arguments):
        repo.git("repack", "-adq")
        move_ref(*arguments)

    monkeypatch.setattr(store, "move_ref", repack_then_move)
    commit_files(store, FILES)
    assert_fsck_is_silent(repo)


def test_a_commit_that_fills_the_disk_leaves_nothing_behind(repo, store, monkeypatch):
    def run_out_of_space(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", run_out_of_space)
        commit_files(store, FILES)
    assert store.ref(TRANSCRIPTS.ref) is None
    assert list_pack_suffixes(repo) == []
    commit_files(store, FILES)
    assert_fsck_is_silent(repo)


def test_more_packs_than_a_process_may_have_open_files_can_be_read(repo, store, monkeypatch):
    monkeypatch.setattr(repack, "_PILE_OF_PACKS", 1_000)
    resource = pytest.importorskip("resource")
    with open_journal(store, "origin") as journal:
        for commit in range(200):
            files = {f"records/{commit}/{n}.json": b"[%d, %d]" % (commit, n) for n in range(8)}
            journal.commit_files(RECORDS, "Some files", files)
    assert list_pack_suffixes(repo).count(".pack") == 200

    def limit_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (180, 180))

    reader = repo.spawn("status", preexec_fn=limit_open_files)
    output = reader.communicate()
    assert reader.returncode == 0, output
