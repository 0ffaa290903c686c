"""How much work the records index does, and when."""

import shutil
from contextlib import closing

import pytest

import syncd
from syncd.base.location import locate
from syncd.operations.retry import open_checkout
from syncd.storage.index.evals.aggregate import Tally
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.records import ingest
from syncd.storage.index.records.tables import SCHEMA
from tests.evals.suites import case, directive, suite


@pytest.fixture
def evaluated(repo, monkeypatch):
    """Two cases' results and an open walk, with no index."""
    monkeypatch.setenv("SYNCD_TRUST", "all")
    cases = suite(case("x"), case("y"), subject={"command": ["cat"]})
    repo.commit(directive("Be brief.") | cases | {"paths/p.yaml": "steps: [d]\n"})
    repo.syncd("eval", "s")
    repo.syncd("start", "p")
    delete_indexes(repo)
    return repo


@pytest.fixture
def compiled(monkeypatch):
    """The type of each record that this process compiles into results."""
    types = []
    row_for = Tally.row_for

    def log_record(tally, record):
        types.append(record["type"])
        return row_for(tally, record)

    monkeypatch.setattr(Tally, "row_for", log_record)
    return types


def delete_indexes(repo):
    shutil.rmtree(repo.path / ".git/syncd/index")


def dump_tables(repo):
    with closing(open_checkout(locate(str(repo.path)))) as checkout:
        database = checkout.records().database.with_results()
        return {
            table: [tuple(row) for row in database.rows(f"SELECT * FROM {table} ORDER BY 1")]
            for table in SCHEMA.tables
        }


def test_a_walk_on_a_fresh_index_compiles_no_results(evaluated, compiled):
    with syncd.open(evaluated.path) as opened:
        opened.next()
        opened.done("d")
    assert compiled == []


def test_sql_compiles_each_result_once(evaluated, compiled):
    with syncd.open(evaluated.path) as opened:
        opened.next()
        for _ in range(2):
            assert opened.sql("select count(*) as runs from runs") == [{"runs": 2}]
    assert compiled.count("attempt") == 2


def test_an_open_logbook_sees_the_results_of_a_later_refresh(evaluated):
    with closing(open_checkout(locate(str(evaluated.path)))) as checkout:
        logbook = Logbook(checkout.records().database)
        assert len(logbook.iterations("s")) == 1
        evaluated.commit(directive("Be kind."))
        evaluated.syncd("eval", "s")
        delete_indexes(evaluated)
        checkout.records()
        assert len(logbook.iterations("s")) == 2


def test_a_rebuild_in_small_batches_equals_an_index_that_grew(evaluated, monkeypatch):
    dump_tables(evaluated)
    evaluated.syncd("done", "d")
    evaluated.commit(directive("Be kind."))
    evaluated.syncd("eval", "s")
    grown = dump_tables(evaluated)
    delete_indexes(evaluated)
    monkeypatch.setattr(ingest, "_FILES_AT_ONCE", 1)
    assert dump_tables(evaluated) == grown
