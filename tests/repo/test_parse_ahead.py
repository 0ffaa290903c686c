"""A check with many new files shares them among processes."""

import os
import shutil

import pytest

from syncd.repo import parse_ahead
from tests.benchmarks.library import library

BROKEN = {
    "directives/zz.yaml": "description: [\n",
    "paths/zz.yaml": "description: Stuck.\nsteps: [directive_00001]\n",
}


@pytest.fixture
def alone(repo, monkeypatch):
    """What one process finds. Later checks start with no cache, and use two."""
    repo.commit(library(100) | BROKEN)
    found = repo.syncd("check", code=1)
    shutil.rmtree(repo.path / ".git/syncd/index")
    monkeypatch.setattr(parse_ahead, "FEWEST_FILES_FOR_A_PROCESS", 10)
    monkeypatch.setattr(parse_ahead, "count_usable_cores", lambda: 2)
    return found


def test_two_processes_find_what_one_does(repo, alone, monkeypatch, tmp_path):
    check_share = parse_ahead._check_share

    def note_process(*arguments):
        check_share(*arguments)
        (tmp_path / f"process-{os.getpid()}").touch()

    monkeypatch.setattr(parse_ahead, "_check_share", note_process)

    assert repo.syncd("check", code=1) == alone
    assert len(list(tmp_path.glob("process-*"))) == 2


def test_the_share_of_a_process_that_dies_is_still_checked(repo, alone, monkeypatch):
    parent = os.getpid()

    def die_if_forked(*_):
        if os.getpid() != parent:
            os._exit(1)

    monkeypatch.setattr(parse_ahead, "_check_share", die_if_forked)

    assert repo.syncd("check", code=1) == alone
