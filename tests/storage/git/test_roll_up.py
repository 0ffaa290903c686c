"""Where packing is off and packs have piled up, writers join their own."""

import pytest

from syncd.storage.git import repack, roll_up
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import TRANSCRIPTS
from tests.repos import Repo
from tests.storage.helpers import assert_fsck_is_silent, list_files, open_store

PILE, AT_ONCE = 2, 4


@pytest.fixture(autouse=True)
def low_pile(monkeypatch):
    monkeypatch.setattr(repack, "_PILE_OF_PACKS", PILE)
    monkeypatch.setattr(roll_up, "_PACKS_AT_ONCE", AT_ONCE)


def write(repo, numbers):
    with open_journal(open_store(repo), "origin") as journal:
        for number in numbers:
            files = {f"transcripts/00/{number}": b"%d" % number}
            journal.commit_files(TRANSCRIPTS, "One file", files)


def list_packs(repo):
    return set(repo.path.glob(".git/objects/pack/*.pack"))


def test_the_pile_stops_growing(repo):
    write(repo, range(20))
    assert len(list_packs(repo)) <= PILE + AT_ONCE


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_joining_loses_nothing(tmp_path, algorithm):
    repo = Repo.create(tmp_path / "new", f"--object-format={algorithm}")
    repo.commit({"a": "A"})
    write(repo, range(12))
    assert len(list_packs(repo)) < 12
    assert len(list_files(repo, TRANSCRIPTS.ref)) == 12
    assert_fsck_is_silent(repo)


def test_the_users_own_packs_are_left_alone(repo):
    for number in range(5):
        repo.commit({"a": str(number)})
        repo.git("repack", "-dq")
    own = list_packs(repo)
    write(repo, range(10))
    assert own <= list_packs(repo)


def test_packs_that_a_multi_pack_index_names_are_left_alone(repo):
    write(repo, range(AT_ONCE))
    repo.git("multi-pack-index", "write")
    named = list_packs(repo)
    write(repo, range(AT_ONCE, 12))
    assert named <= list_packs(repo)


def test_no_pack_vanishes_under_a_gc(repo):
    (repo.path / ".git/gc.pid").touch()
    write(repo, range(10))
    assert len(list_packs(repo)) == 10


def test_packs_that_the_user_has_since_repacked_are_forgotten(repo):
    write(repo, range(AT_ONCE))
    repo.git("repack", "-adq")
    write(repo, range(AT_ONCE, 16))
    assert len(list_packs(repo)) <= PILE + AT_ONCE


def test_a_failure_to_join_keeps_every_pack(repo, monkeypatch):
    monkeypatch.setattr(roll_up, "_PACK_OBJECTS", ("pack-objects", "--no-such-option"))
    write(repo, range(10))
    assert len(list_packs(repo)) == 10


def test_a_list_that_a_crash_filled_with_zeros_does_not_end_the_joining(repo):
    write(repo, range(AT_ONCE))
    with open(repo.path / ".git/syncd/small-packs", "ab") as stream:
        stream.write(bytes(41))
    write(repo, range(AT_ONCE, 20))
    assert len(list_packs(repo)) <= PILE + AT_ONCE + 1
