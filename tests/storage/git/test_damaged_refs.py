"""A damaged ref of syncd's is a fault, and is never taken for an absent one."""

import pytest

from syncd.base.errors import Fault
from syncd.storage.git.libgit import open_if_supported
from syncd.storage.git.plumbing import Plumbing
from tests.chains.building import PLAIN_PATH
from tests.storage.helpers import open_store

RECORDS = "refs/syncd/records"
MISSING = "1" * 40
DAMAGE = {
    "empty": {"{ref}": ""},
    "garbage": {"{ref}": "garbage\n"},
    "missing object": {"{ref}": MISSING + "\n"},
    "no commit": {"{ref}": "{tree}\n"},
    "garbage over a packed ref": {"{ref}": "", "packed-refs": "{commit} {ref}\n"},
    "packed, missing object": {"packed-refs": MISSING + " {ref}\n"},
    "packed garbage": {"packed-refs": "garbage {ref}\n"},
    "packed, cut short": {"packed-refs": "{commit} refs/syn"},
}


@pytest.mark.parametrize("backend", [Plumbing, open_if_supported])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_ref_is_a_fault(repo, backend, damage):
    commit, tree = repo.git("rev-parse", "HEAD", "HEAD^{tree}").split()
    store = open_store(repo)
    store._backend = backend(store.location)
    for file, text in DAMAGE[damage].items():
        content = text.format(ref=RECORDS, commit=commit, tree=tree)
        repo.write({".git/" + file.format(ref=RECORDS): content})
    with pytest.raises(Fault, match="damaged"):
        store.ref(RECORDS)


@pytest.mark.parametrize("ref", ["refs/syncd/transcripts", "refs/remotes/origin/syncd-records"])
def test_the_other_refs_of_records_are_held_to_the_same(repo, ref):
    repo.write({f".git/{ref}": ""})
    with pytest.raises(Fault, match="damaged"):
        open_store(repo).ref(ref)


@pytest.fixture
def last_commit(repo):
    """The commit that the records' ref had, with a walk in it, before its file was emptied."""
    repo.commit(PLAIN_PATH)
    repo.syncd("start", "p")
    commit = repo.git("rev-parse", RECORDS)
    repo.write({f".git/{RECORDS}": ""})
    return commit


def test_a_read_does_not_answer_that_there_are_no_records(repo, last_commit):
    assert repo.refused("next", code=3)["code"] == "unreadable-repository"


def test_a_write_leaves_a_damaged_ref_as_it_is(repo, last_commit):
    repo.refused("start", "p", code=3)
    assert (repo.path / ".git" / RECORDS).read_text() == ""


def test_the_remedy_brings_the_walk_back(repo, last_commit):
    (repo.path / ".git" / RECORDS).unlink()
    assert f"dangling commit {last_commit}" in repo.git("fsck")
    repo.git("update-ref", RECORDS, last_commit)
    assert repo.syncd("done", "d")["status"] == "completed"


@pytest.mark.parametrize("command", [["next"], ["start", "p"]])
def test_a_ref_at_an_ordinary_commit_is_a_fault(repo, last_commit, command):
    repo.write({f".git/{RECORDS}": repo.git("rev-parse", "HEAD") + "\n"})
    assert repo.refused(*command, code=3)["code"] == "unreadable-repository"


def test_doctor_reports_a_ref_at_an_ordinary_commit(repo, last_commit):
    repo.write({f".git/{RECORDS}": repo.git("rev-parse", "HEAD") + "\n"})
    assert f"{RECORDS} is damaged" in repo.run("doctor").out


def test_doctor_reports_transcripts_at_an_ordinary_commit(repo):
    repo.git("update-ref", "refs/syncd/transcripts", "HEAD")
    assert "refs/syncd/transcripts is damaged" in repo.run("doctor").out
