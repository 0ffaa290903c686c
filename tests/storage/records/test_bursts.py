import os
import random

import pytest

from syncd.base.location import locate
from syncd.storage.git import packs as packing
from syncd.storage.git.store import Store
from syncd.storage.git.trees import edit_tree
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import RECORDS, TRANSCRIPTS

# Git sorts a folder as if its name ended in a slash, and a pack spends one more byte on a size at 16, 2,048 and so on.
FILES = {name: name.encode() for name in ("a.json", "a/b", "a-b", "a0", "é/ü", "deep/er/still")} | {
    f"sizes/{size}": random.Random(size).randbytes(size) for size in (0, 15, 16, 2047, 2048, 2**18)
}
FILES["twin"] = FILES["a0"]


@pytest.fixture
def store(repo):
    return Store(locate(str(repo.path)))


def commit_files(store, files):
    with open_journal(store, "origin") as journal:
        journal.commit_files(TRANSCRIPTS, "Burst", files)


def packs(repo):
    return sorted(file.suffix for file in (repo.path / ".git/objects/pack").iterdir())


def is_sound(repo):
    return repo.try_git("fsck", "--strict", "--full", "--no-dangling")[:2] == (0, "")


@pytest.mark.parametrize("far", [1 << 31, 100], ids=["small", "as if over 2 GiB"])
def test_a_burst_is_one_pack_with_the_tree_that_loose_objects_would_give(
    repo, store, monkeypatch, far
):
    monkeypatch.setattr(packing, "_FAR_OFFSET", far)
    earlier = {"a/kept": b"Kept", "other/kept": b"Kept too"}
    commit_files(store, earlier)
    assert packs(repo) == []
    commit_files(store, FILES)
    assert packs(repo) == [".idx", ".pack"]
    assert is_sound(repo)
    repo.git("verify-pack", *(repo.path / ".git/objects/pack").glob("*.idx"))
    blobs = {name: repo.git("rev-parse", f"{TRANSCRIPTS.ref}:{name}") for name in earlier | FILES}
    assert {name: store.read(blob) for name, blob in blobs.items()} == earlier | FILES
    assert edit_tree(store, None, blobs) == store.find_tree(store.ref(TRANSCRIPTS.ref))


def test_a_reader_that_was_already_open_sees_a_burst_from_a_linked_worktree(repo, store):
    store.head()
    commit_files(Store(locate(str(repo.worktree("linked").path))), FILES)
    assert store.read(store.items(store.find_tree(store.ref(TRANSCRIPTS.ref)))["a0"].id) == b"a0"


def test_a_burst_is_flushed_to_disk_before_its_ref_moves(repo, store, monkeypatch):
    flushed, fsync = set(), os.fsync

    def noting(descriptor):
        fsync(descriptor)
        if store.ref(TRANSCRIPTS.ref) is None:
            flushed.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", noting)
    commit_files(store, FILES)
    folder = repo.path / ".git/objects/pack"
    assert flushed == {file.stat().st_ino for file in (folder, *folder.iterdir())}


def test_a_repack_just_before_the_ref_moves_loses_nothing(repo, store, monkeypatch):
    move_ref = store.move_ref

    def after_a_repack(*arguments):
        repo.git("repack", "-adq")
        move_ref(*arguments)

    monkeypatch.setattr(store, "move_ref", after_a_repack)
    commit_files(store, FILES)
    assert is_sound(repo)


def test_a_burst_that_fills_the_disk_records_nothing_and_can_be_written_again(
    repo, store, monkeypatch
):
    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        commit_files(store, FILES)
    assert (store.ref(TRANSCRIPTS.ref), packs(repo)) == (None, [])
    commit_files(store, FILES)
    assert is_sound(repo)


def test_more_packs_than_a_process_may_have_open_files_can_be_read(repo, store):
    resource = pytest.importorskip("resource")
    with open_journal(store, "origin") as journal:
        for burst in range(200):
            journal.commit_files(
                RECORDS,
                "Burst",
                {f"records/{burst}/{n}.json": b"[%d, %d]" % (burst, n) for n in range(8)},
            )
    assert packs(repo).count(".pack") == 200
    reader = repo.spawn(
        "status", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (180, 180))
    )
    said = reader.communicate()
    assert reader.returncode == 0, said
