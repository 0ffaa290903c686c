"""A check or an index with many new files shares them among processes."""

import os
import shutil

import pytest

from syncd.storage.git import bulk
from syncd.storage.index import parse_ahead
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
    monkeypatch.setattr(bulk, "_FEWEST_TO_STREAM", 10)
    return found


def test_two_processes_find_what_one_does(repo, alone, monkeypatch, tmp_path):
    do_share = parse_ahead._Job.do_share

    def note_process(*arguments):
        parsed = do_share(*arguments)
        (tmp_path / f"process-{os.getpid()}").touch()
        return parsed

    monkeypatch.setattr(parse_ahead._Job, "do_share", note_process)

    assert repo.syncd("check", code=1) == alone
    assert len(list(tmp_path.glob("process-*"))) == 2


def test_the_share_of_a_process_that_dies_is_still_checked(repo, alone, monkeypatch):
    parent = os.getpid()

    def die_if_forked(*_):
        if os.getpid() != parent:
            os._exit(1)
        return {}

    monkeypatch.setattr(parse_ahead._Job, "do_share", die_if_forked)

    assert repo.syncd("check", code=1) == alone


def test_edited_files_are_read_from_the_work_tree(repo, alone):
    repo.write({"directives/000/directive_00099.yaml": "description: [\n"})

    diagnostics = repo.syncd("check", code=1)["diagnostics"]

    assert "directives/000/directive_00099.yaml" in [found["file"] for found in diagnostics]


def test_two_processes_build_the_index_that_one_does(repo, alone, monkeypatch):
    def build_index():
        shutil.rmtree(repo.path / ".git/syncd/index", ignore_errors=True)
        tables = ("directives", "directive_paths", "directive_path_steps", "diagnostics")
        return [repo.syncd("sql", f"SELECT * FROM {table}") for table in tables]

    by_two = build_index()
    monkeypatch.setattr(parse_ahead, "count_usable_cores", lambda: 1)

    assert by_two == build_index()
