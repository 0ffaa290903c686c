"""The objects of a proposed commit are loose, and written as safely as git would."""

import os
import stat
import subprocess
import sys

import pytest
from filelock import FileLock, Timeout

from syncd.base.canonical import digest
from syncd.base.errors import Fault
from syncd.storage.git.store import Store
from syncd.storage.records import lock
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import blob_file
from tests.storage.helpers import assert_fsck_is_silent, open_store


@pytest.fixture
def store(repo, monkeypatch):
    """A store on the `git` program, as a command's is."""
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "pygit2", raising=False)
        return Store(open_store(repo).location)


def commit_file(store):
    with open_journal(store, "origin") as journal:
        return journal.propose("One file", [], [b"Kept"])


def list_object_files(repo):
    return set(repo.path.glob(".git/objects/??/*"))


def test_no_process_is_started_for_an_object(store, monkeypatch):
    commands = []
    popen = subprocess.Popen

    def log_process(command, **options):
        commands.extend(command)
        return popen(command, **options)

    monkeypatch.setattr(subprocess, "Popen", log_process)
    commit_file(store)
    assert "cat-file" in commands
    assert "hash-object" not in commands


def test_each_object_is_flushed_before_it_has_its_name(repo, store, monkeypatch):
    before = list_object_files(repo)
    flushed_drafts = set()
    fsync = os.fsync

    def log_fsync(descriptor):
        fsync(descriptor)
        drafts = {file.stat().st_ino for file in repo.path.glob(".git/objects/??/tmp_obj_*")}
        flushed_drafts.update(drafts & {os.fstat(descriptor).st_ino})

    monkeypatch.setattr(os, "fsync", log_fsync)
    commit_file(store)
    written = list_object_files(repo) - before
    assert len(written) == 5
    assert {file.stat().st_ino for file in written} == flushed_drafts


def test_git_writes_the_objects_if_a_flush_fails(repo, store, monkeypatch):
    def fail(_):
        raise OSError(5, "Input/output error")

    monkeypatch.setattr(os, "fsync", fail)
    commit = commit_file(store)
    assert repo.git("show", f"{commit}:{blob_file(digest(b'Kept'))}") == "Kept"
    assert not list(repo.path.glob(".git/objects/??/tmp_obj_*"))
    assert_fsck_is_silent(repo)


def test_a_shared_repositorys_permissions_are_kept(repo, store):
    repo.git("config", "core.sharedRepository", "0660")
    before = list_object_files(repo)
    commit_file(store)
    modes = {stat.S_IMODE(file.stat().st_mode) for file in list_object_files(repo) - before}
    assert modes == {0o440}


def test_the_records_lock_keeps_out_a_release_that_uses_filelock(tmp_path):
    file = str(tmp_path / "records.lock")
    with lock.hold_records_lock(file), pytest.raises(Timeout):
        FileLock(file).acquire(timeout=0)


def test_the_records_lock_gives_up_on_a_holder_that_never_lets_go(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_TIMEOUT_SECONDS", 0.05)
    file = str(tmp_path / "records.lock")
    with FileLock(file), pytest.raises(Fault) as raised, lock.hold_records_lock(file):
        pass
    assert raised.value.code == "records-busy"
