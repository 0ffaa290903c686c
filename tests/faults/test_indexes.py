"""An index that is damaged in any way that can be noticed is rebuilt."""

import contextlib
import random
import shutil
import sqlite3

import pytest

from syncd.storage.index.chains.queries import ChainRecords
from tests.chains.building import chain, contract
from tests.faults.soundness import assert_sound, count_commits
from tests.repos import eventually

PAGE = 4096


def overwrite(file, at, content):
    with file.open("r+b") as stream:
        stream.seek(at)
        stream.write(content)


def truncate(file):
    with file.open("r+b") as stream:
        stream.truncate(file.stat().st_size // 2 + 7)


def empty(file):
    file.write_bytes(b"")


def fill_with_zeros(file):
    overwrite(file, 0, bytes(file.stat().st_size))


def garble_middle(file):
    overwrite(file, PAGE, random.Random(0).randbytes(max(file.stat().st_size - 2 * PAGE, PAGE)))


def garble_values(file):
    overwrite(file, 0, file.read_bytes().replace(b'"format"', b"\xff\xfe\xfd\xfc\xfb\xfa\xf9\xf8"))


def break_json(file):
    overwrite(file, 0, file.read_bytes().replace(b'{"', b"}}"))


def garble_log(file):
    file.with_name(file.name + "-wal").write_bytes(random.Random(0).randbytes(5 * PAGE))


def replace_with_folder(file):
    file.unlink()
    (file / "inner").mkdir(parents=True)


def replace_log_with_folder(file):
    log = file.with_name(file.name + "-wal")
    log.unlink(missing_ok=True)
    log.mkdir()


def replace_folder_with_file(file):
    if file.parent.is_dir():
        shutil.rmtree(file.parent)
        file.parent.touch()


def replace_tables(file):
    with contextlib.closing(sqlite3.connect(file)) as database:
        query = "select name from sqlite_master where name in ('_meta', 'memo')"
        for (name,) in database.execute(query).fetchall():
            database.executescript(
                f"drop table {name}; create table {name} (older); pragma user_version = 1"
            )


def rename_for_another_release(file):
    file.rename(file.with_name(file.name.partition("-")[0] + "-0-0.0.1.db"))


HARMS = [
    truncate,
    empty,
    fill_with_zeros,
    garble_middle,
    garble_values,
    break_json,
    garble_log,
    replace_with_folder,
    replace_log_with_folder,
    replace_folder_with_file,
    replace_tables,
    rename_for_another_release,
]


def list_indexes(repo, name="*"):
    files = (repo.path / ".git/syncd/index").glob(f"{name}.db")
    return sorted(file for file in files if "-0-" not in file.name)


def ask_questions(repo):
    return repo.syncd("next"), repo.syncd("show", "a"), repo.syncd("check")["errors"]


@pytest.mark.parametrize("harm", HARMS)
def test_a_read_and_a_write_each_mend_it(repo, harm):
    before = ask_questions(repo)
    for file in list_indexes(repo):
        harm(file)
    assert ask_questions(repo) == before
    for file in list_indexes(repo):
        harm(file)
    assert repo.syncd("done", "a")["step"] == "b"
    assert count_commits(repo) == 2
    assert list_indexes(repo, "records-*")[0].is_file()
    assert_sound(repo)


def test_it_is_mended_under_a_daemon_that_has_it_open(repo):
    repo.syncd("daemon", "start")
    eventually(lambda: any(repo.syncd("daemon", "status")["worktrees"].values()))
    for number, harm in enumerate(HARMS):
        before = ask_questions(repo)
        for file in list_indexes(repo):
            with contextlib.suppress(FileNotFoundError):  # The daemon may be mending it already.
                harm(file)
        assert ask_questions(repo) == before, harm
        repo.syncd("state", "set", f"n{number}=true")
        assert len(repo.syncd("state")["state"]) == number + 1, harm
    assert repo.column("select count(*) from records") == [len(HARMS) + 1]
    repo.syncd("daemon", "stop")
    assert_sound(repo)


@pytest.mark.parametrize("restored", ["", "-wal"])
def test_an_older_copy_of_it_or_of_its_log_hides_no_record(repo, restored):
    [file] = list_indexes(repo, "records-*")
    with contextlib.closing(sqlite3.connect(file)) as reader:  # The log stays while this is open.
        reader.execute("select 1 from records").fetchall()
        repo.syncd("state", "set", "first=true")
        shutil.copy(f"{file}{restored}", repo.path.parent / "older")
    keys = [f"n{number}" for number in range(12)]
    for key in keys:
        repo.syncd("state", "set", f"{key}=true")
    shutil.copy(repo.path.parent / "older", f"{file}{restored}")
    assert_sound(repo, ["first", *keys])


def test_damage_that_shows_only_after_a_record_does_not_repeat_it(repo, monkeypatch):
    repo.commit(chain(contract("k")))
    before = count_commits(repo)
    contract_states = ChainRecords.contract_states

    def damaged_afterwards(records, name):
        if count_commits(repo) > before:
            monkeypatch.setattr(ChainRecords, "contract_states", contract_states)
            raise sqlite3.OperationalError("no such table: _contract_heads")
        return contract_states(records, name)

    monkeypatch.setattr(ChainRecords, "contract_states", damaged_afterwards)
    error = repo.refused("claim", "c", code=3)
    assert error["code"] == "index-failed"
    assert error["recorded"] is True
    assert count_commits(repo) == before + 1
    assert repo.syncd("claim", "c")["step"] == "k"
