"""The short form of the soak, and the faults that each of its checks must notice."""

import errno
import os
import random

import pytest

from syncd.base import files
from syncd.storage.records.layout import RECORDS
from tests.faults.forking import Forks
from tests.faults.soak.crowd import write_in_a_crowd
from tests.faults.soak.kills import BETWEEN_WRITES, kill_repeatedly
from tests.faults.soak.victims import VICTIMS, Done, Export

KILLS = {"done": 8, "eval": 6, "sync": 4, "run": 3, "export": 12, "library update": 8}


@pytest.fixture(scope="module")
def forks():
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    forks = Forks("git")
    yield forks
    forks.close()


@pytest.fixture(autouse=True)
def trust_all(monkeypatch):
    monkeypatch.setenv("SYNCD_TRUST", "all")


@pytest.mark.parametrize("command", VICTIMS)
def test_a_killed_command_harms_nothing(tmp_path, forks, needs, command):
    needs("setsid")
    victim = VICTIMS[command](tmp_path)
    landed = kill_repeatedly(victim, forks, KILLS[command], random.Random(1))
    assert landed.total() >= KILLS[command]
    assert landed[BETWEEN_WRITES] < landed.total()


def test_a_crowd_of_writers_loses_nothing(tmp_path, forks):
    counts = write_in_a_crowd(tmp_path, forks, 6, 2, 2, random.Random(1))
    assert counts["acknowledged"] == 12


def test_a_lost_record_is_noticed(tmp_path, forks):
    class Forgetful(Done):
        def accept(self, reply):
            super().accept(reply)
            self.repo.git("update-ref", RECORDS.ref, RECORDS.ref + "~")

    with pytest.raises(AssertionError, match="lost records"):
        kill_repeatedly(Forgetful(tmp_path), forks, 0, random.Random(1))


def test_a_missing_object_is_noticed(tmp_path):
    victim = Done(tmp_path)
    victim.accept(victim.repo.syncd(*victim.prepare(0)))
    for pack in victim.repo.path.glob(".git/objects/pack/*"):
        pack.unlink()
    with pytest.raises(AssertionError, match="unreadable records"):
        victim.check_at_end()


@pytest.mark.parametrize(
    ("file", "complaint"), [("AGENTS.md", "half-written file"), (".syncd-0.tmp", "stray file")]
)
def test_a_file_that_no_version_has_is_noticed(tmp_path, file, complaint):
    victim = Export(tmp_path)
    victim.repo.write({file: "What a per"})
    with pytest.raises(AssertionError, match=complaint):
        victim.check_after_kill()


def test_a_command_that_cannot_go_on_is_noticed(tmp_path, forks):
    victim = Export(tmp_path)
    victim.repo.write({".syncd.yaml": "format: ["})
    with pytest.raises(AssertionError, match="cannot go on"):
        kill_repeatedly(victim, forks, 0, random.Random(1))


def test_a_draft_that_cannot_leave_the_git_directory_is_made_beside_its_file(repo, monkeypatch):
    replace = os.replace

    def stay_on_one_mount(source, target):
        if "/.git/" in source:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, target)

    monkeypatch.setattr(os, "replace", stay_on_one_mount)
    files.replace(str(repo.path / "new"), b"Whole")
    assert (repo.path / "new").read_bytes() == b"Whole"
