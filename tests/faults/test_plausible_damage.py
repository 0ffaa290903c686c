"""An index that is wrong, though SQLite finds nothing wrong with it."""

import contextlib
import json
import os
import shutil
import sqlite3

import pytest

from syncd.storage.index import seal
from tests.faults.soundness import assert_sound
from tests.faults.test_indexes import list_indexes
from tests.repos import eventually

GATE = [{"id": "there", "description": "It is there.", "check": {"file_exists": "wanted"}}]


@pytest.fixture
def repo(repo):
    """A walk at `a` with a state, and a path `gated` whose gate fails."""
    directive = {"description": "Gated", "acceptance_criteria": GATE}
    files = {"directives/g.yaml": directive, "paths/gated.yaml": "steps: [g]\n", "wonted": "Near"}
    repo.commit(files)
    repo.syncd("state", "set", "colour=green")
    return repo


def find_index(repo, name):
    [file] = list_indexes(repo, f"{name}-*")
    return file


def run_sql(file, statement):
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        assert database.execute(statement).rowcount > 0


def swap_bytes(file, old, new):
    content = file.read_bytes()
    assert old in content
    file.write_bytes(content.replace(old, new))


@contextlib.contextmanager
def beneath_the_file_system(file):
    """Leave the file's time as it was, as a failing disk does."""
    stat = file.stat()
    yield file
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert not seal.is_seal_broken(str(file))


def list_index_warnings(repo):
    checkups = json.loads(repo.run("--json", "doctor").out)
    return [each for each in checkups if (each["name"], each["status"]) == ("index", "warning")]


ROW_CHANGES = [
    ("records", "update records set body = replace(body, 'green', 'black')"),
    ("records", "delete from _heads"),
    ("records", "update _heads set record = (select min(id) from records)"),
    ("definitions", "delete from _definitions where name = 'g'"),
    ("definitions", "update _definitions set description = 'Other'"),
]


def ask_questions(repo):
    return repo.syncd("next"), repo.syncd("state"), repo.syncd("list", "directives")


@pytest.mark.parametrize(("index", "statement"), ROW_CHANGES)
def test_a_changed_row_changes_no_answer(repo, index, statement):
    before = ask_questions(repo)
    run_sql(find_index(repo, index), statement)
    assert ask_questions(repo) == before


def test_changed_bytes_change_no_answer(repo):
    swap_bytes(find_index(repo, "records"), b"green", b"black")
    assert repo.syncd("state")["state"] == {"colour": "green"}


def test_a_changed_row_changes_no_answer_of_a_daemon(repo):
    repo.syncd("daemon", "start")
    eventually(lambda: any(repo.syncd("daemon", "status")["worktrees"].values()))
    before = ask_questions(repo)
    for index, statement in ROW_CHANGES:
        run_sql(find_index(repo, index), statement)
        assert ask_questions(repo) == before, statement


@pytest.mark.parametrize("share_kept", [1, 0.5])
def test_a_log_from_another_time_changes_no_answer(repo, share_kept):
    file = find_index(repo, "records")
    copy = shutil.copy(file, repo.path.parent / "copy.db")
    with contextlib.closing(sqlite3.connect(copy, isolation_level=None)) as database:
        for colour in ("black", "white", "brown"):
            database.execute(f"update records set body = replace(body, 'green', '{colour}') || ' '")
        log = (repo.path.parent / "copy.db-wal").read_bytes()
    file.with_name(file.name + "-wal").write_bytes(log[: int(len(log) * share_kept)])
    assert repo.syncd("state")["state"] == {"colour": "green"}


def test_an_older_copy_of_all_the_indexes_catches_up(repo):
    folder = repo.path / ".git/syncd/index"
    older = shutil.copytree(folder, repo.path.parent / "older")
    repo.commit({"directives/b.yaml": "description: Newer\n"})
    repo.syncd("done", "a")
    before = ask_questions(repo)
    shutil.copytree(older, folder, dirs_exist_ok=True)
    assert ask_questions(repo) == before


def test_a_sound_index_is_never_rebuilt(repo):
    with find_index(repo, "records").open("rb") as first:  # While it is open, its inode is taken.
        repo.syncd("done", "a")
        repo.column("select count(*) from records")
        assert list_index_warnings(repo) == []
        assert os.fstat(first.fileno()).st_nlink == 1


@pytest.mark.parametrize(("index", "statement"), ROW_CHANGES[:3])
def test_nothing_is_recorded_from_a_rotten_record(repo, index, statement):
    with beneath_the_file_system(find_index(repo, index)) as file:
        run_sql(file, statement)
    assert repo.syncd("state", "set", "size=1")["state"] == {"colour": "green", "size": 1}
    assert_sound(repo, ["colour", "size"])


def test_a_rotten_definition_passes_no_gate(repo):
    with beneath_the_file_system(find_index(repo, "definitions")) as file:
        swap_bytes(file, b"wanted", b"wonted")
    repo.syncd("start", "gated", "--project", "other")
    assert repo.run("done", "g", "--project", "other").code == 1


@pytest.mark.parametrize("is_unseen", [False, True])
def test_a_poisoned_parse_cache_hides_no_error(repo, is_unseen):
    repo.write({"directives/b.yaml": "description: [\n"})
    assert repo.syncd("check", code=1)["errors"]
    file = find_index(repo, "memo")
    sound = "select summary from memo where summary like '%\"A\"%'"
    with beneath_the_file_system(file) if is_unseen else contextlib.nullcontext():
        run_sql(file, f"update memo set summary = ({sound}) where summary like '%yaml%'")
    assert repo.syncd("check", code=1)["errors"]


@pytest.mark.parametrize(
    ("index", "statement"),
    [*ROW_CHANGES, ("records", "update _lines set visit = 'other'")],
)
def test_doctor_finds_and_mends_what_nothing_else_shows(repo, index, statement):
    before = ask_questions(repo)
    with beneath_the_file_system(find_index(repo, index)) as file:
        run_sql(file, statement)
    assert len(list_index_warnings(repo)) == 1
    assert ask_questions(repo) == before


def test_the_daemon_mends_within_a_day_what_nothing_else_shows(repo):
    before = ask_questions(repo)
    with beneath_the_file_system(find_index(repo, "definitions")) as file:
        run_sql(file, "delete from _definitions where name = 'g'")
    own_files = repo.path / ".git/syncd"
    (own_files / "audited").touch()
    os.utime(own_files / "audited", (0, 0))
    repo.syncd("daemon", "start")
    eventually(lambda: "was wrong" in (own_files / "daemon.log").read_text())
    assert ask_questions(repo) == before
