"""Whatever an agent sends, `sql` changes nothing, ends, and answers within its limits."""

import json
import os
import subprocess
import sys

import pytest

from syncd.base.location import locate
from syncd.repo.checkout import Checkout

COUNTING = "with recursive n(i) as (select 1 union all select i + 1 from n) "
DOUBLING = "with recursive s(t) as (select 'x' union all select t || t from s) "
# One call of instr() that compares about 10^13 bytes, and never returns to SQLite's loop.
ONE_LONG_CALL = "select instr(hex(zeroblob(4000000)), hex(zeroblob(2000000)) || '1')"


@pytest.fixture
def walking(repo):
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": "steps: [a]\n"})
    repo.syncd("start")
    return repo


def read_all_files(repo):
    files = (file for file in repo.path.parent.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if not file.name.endswith(("-shm", "-wal"))}


def test_nothing_can_be_written_attached_set_or_loaded(walking, tmp_path):
    statements = [
        "insert into directives (id) values ('x')",
        "with x as (select 1) update directives set name = 'x' returning name",
        "replace into records (id) values ('x')",
        "delete from recorded.records",
        "delete from walks",
        "drop table directives",
        "drop view helper_functions",
        "alter table directives add column x",
        "create table x (y)",
        "create temp table x as select 1",
        "create temp trigger x after insert on directives begin select 1; end",
        "create virtual table temp.x using fts5(y)",
        "insert into _search (_search) values ('delete-all')",
        "update sqlite_master set sql = ''",
        "update temp.sqlite_master set sql = ''",
        f"attach '{tmp_path}/new.db' as x",
        "attach ':memory:' as x",
        "detach recorded",
        f"vacuum into '{tmp_path}/copy.db'",
        "vacuum",
        "reindex",
        "analyze",
        "begin immediate",
        "savepoint x",
        "pragma query_only = off",
        "PRAGMA Writable_Schema = 1",
        "pragma hard_heap_limit = 0",
        "pragma journal_mode = delete",
        "pragma recorded.wal_checkpoint(truncate)",
        "select * from pragma_optimize",
        f"select load_extension('{tmp_path}/absent')",
        f"select LOAD_EXTENSION('{tmp_path}/absent', 'entry')",
    ]
    assert walking.column("select count(*) from records") == [1]
    before = read_all_files(walking)
    codes = {statement: walking.refused("sql", statement)["code"] for statement in statements}
    assert codes == dict.fromkeys(statements, "read-only")
    assert read_all_files(walking) == before
    assert walking.column("select name from directives") == ["a"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("select 1; delete from directives", "one statement"),
        ("select 1; select 2", "one statement"),
        ("/* nothing */ ;", "not a query"),
        ("drop table if exists absent", "not a query"),
        ("select ?", "bindings"),
        ("select holds('a ==', '{}')", "holds()"),
        ("select holds('a', '[]')", "JSON object"),
        ("select holds('a', replace(hex(zeroblob(50000)), '0', '['))", "nests too deeply"),
        ("select * from directive_path", "did you mean `directive_paths`?"),
        pytest.param("select " + "x" * 100_000, "no such column", id="a long name"),
    ],
)
def test_a_bad_query_gets_a_short_error_with_its_cause(repo, query, cause):
    error = repo.refused("sql", query, code=2)
    assert error["code"] == "sql-error"
    assert cause in error["message"] + error["hint"]
    assert len(json.dumps(error)) < 1000


@pytest.mark.parametrize("query", [COUNTING + "select count(*) from n", ONE_LONG_CALL])
def test_a_query_that_would_not_end_is_stopped(repo, query):
    assert repo.refused("sql", query, "--timeout", 0.5)["code"] == "sql-timeout"
    assert repo.column("select 1") == [1]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on CPU time")
def test_a_query_ends_with_no_parent_to_stop_it(repo):
    checkout = Checkout(locate(str(repo.path)))
    request = {
        "query": ONE_LONG_CALL,
        "parameters": [],
        "seconds": 0,
        "definitions": checkout.definitions().database.file,
        "records": checkout.records().database.file,
        "location": checkout.location,
        "commit": None,
        "folder": "directives",
        "standings": [],
    }
    command = [sys.executable, "-m", "syncd.storage.index.sql.sandbox"]
    assert subprocess.run(command, input=json.dumps(request).encode(), timeout=120).returncode < 0
    checkout.close()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("select zeroblob(1000000000)", "a value of more than 16 MiB"),
        (DOUBLING + "select max(t) from s", "a value of"),
        (
            COUNTING
            + "select group_concat(hex(zeroblob(50000))) from (select i from n limit 1000)",
            "a value of",
        ),
        (COUNTING + "select hex(zeroblob(500000)) || i from n order by 1", "256 MiB of memory"),
        (COUNTING + "select hex(zeroblob(500000)) from n", "returns more than 64 MiB"),
        ("select " + ", ".join(["zeroblob(15000000)"] * 6), "returns more than 64 MiB"),
        # Under the limit as text, and six times that once each character is escaped.
        (
            COUNTING + "select cast(zeroblob(1000000) as text) from n limit 20",
            "returns more than 64 MiB",
        ),
        (COUNTING + "select " + ", ".join(["i"] * 500) + " from n", "1,000,000 values"),
    ],
    ids=["blob", "doubling", "aggregate", "sort", "rows", "one row", "escapes", "small values"],
)
def test_a_query_that_needs_too_much_room_is_refused(repo, query, cause):
    error = repo.refused("sql", query, "--timeout", 120)
    assert error["code"] == "too-large"
    assert cause in error["message"]


def test_endless_rows_are_cut_off_with_a_warning(repo):
    ran = repo.run("--json", "sql", COUNTING + "select i from n")
    assert len(json.loads(ran.out)) == 10_000
    assert "go on from offset 10000" in ran.err


def test_limit_with_offset_gives_a_page(repo):
    assert repo.column(COUNTING + "select i from n", "--limit", 2, "--offset", 3) == [4, 5]


def test_rows_that_just_reach_the_limit_bring_no_warning(repo):
    assert repo.run("--json", "sql", COUNTING + "select i from n limit 2", "--limit", 2).err == ""


@pytest.mark.parametrize(
    "option", [("--limit", 0), ("--offset", -1), ("--timeout", 0), ("--timeout", "nan")]
)
def test_a_limit_cannot_be_switched_off(repo, option):
    assert repo.refused("sql", "select 1", *option, code=2)["code"] == "bad-number"


def test_every_value_arrives_as_json(repo):
    query = """
        select x'00ff' a, 9e999 a, cast(x'ff' as text) "a:2", 'é' || char(0, 8232) a, null b;
        -- done"""
    assert repo.syncd("sql", query) == [
        {"a": "00ff", "a:2": "inf", "a:2:2": "\ufffd", "a:3": "é\0\u2028", "b": None}
    ]


def test_the_repositorys_own_python_files_are_not_imported(repo):
    repo.write({"json.py": "raise SystemExit(9)\n", "sqlite3.py": "raise SystemExit(9)\n"})
    assert json.loads(repo.spawn("--json", "sql", "select 1 n").communicate()[0]) == [{"n": 1}]


def test_the_daemon_outlives_the_queries_that_it_refuses(walking):
    walking.syncd("daemon", "start")
    before = walking.syncd("daemon", "status")
    assert walking.refused("sql", "delete from directives")["code"] == "read-only"
    assert walking.refused("sql", ONE_LONG_CALL, "--timeout", 0.5)["code"] == "sql-timeout"
    assert walking.refused("sql", "select 1", "--timeout", "inf", code=2)["code"] == "bad-number"
    after = walking.syncd("daemon", "status")
    assert after["pid"] == before["pid"] != os.getpid()
    assert after["requests"] >= before["requests"] + 2
