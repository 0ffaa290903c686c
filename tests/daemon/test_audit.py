"""When the daemon compares the indexes with git."""

import os

import pytest

from syncd.base.location import locate
from syncd.daemon.audit import Auditor


@pytest.fixture
def starts(monkeypatch):
    started = []
    monkeypatch.setattr(Auditor, "_start", lambda auditor: started.append(auditor))
    return started


def look_around(repo, times):
    for _ in range(times):
        Auditor(locate(str(repo.path))).start_if_due()


def test_a_new_clone_is_not_audited_at_once(repo, starts):
    look_around(repo, times=3)
    assert starts == []


def test_one_audit_follows_a_day_however_often_the_daemon_restarts(repo, starts):
    look_around(repo, times=1)
    os.utime(repo.path / ".git/syncd/audited", (0, 0))
    look_around(repo, times=3)
    assert len(starts) == 1
