"""How much work the records index does, and when."""

import json
import shutil
from contextlib import closing

import pytest

import syncd
from syncd.base.location import locate
from syncd.operations.retry import open_checkout
from syncd.storage.index.evals.aggregate import Tally
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.records import ingest, loader
from syncd.storage.index.records.tables import SCHEMA
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import RECORDS
from tests.evals.suites import case, directive, suite
from tests.storage.helpers import open_store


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


@pytest.fixture
def skimming(monkeypatch):
    """Treat any number of records as a great many."""
    monkeypatch.setattr(ingest, "_FEWEST_TO_SKIM", 1)


def copy_attempt(repo, folder, **changes):
    """Add a changed copy of an attempt, as another clone might."""
    body = repo.column("select body from records where type = 'attempt' order by id")[0]
    attempt = json.loads(body)
    content = json.dumps(attempt | changes, indent=1).encode()
    with open_journal(open_store(repo), "origin") as journal:
        journal.commit_files(RECORDS, "Copy", {f"records/{folder}/copy.json": content})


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


def test_a_walk_on_a_fresh_index_leaves_many_results_unread(evaluated, skimming, monkeypatch):
    types = []
    read_record = loader.read_record

    def log_record(content):
        types.append(json.loads(content)["type"])
        return read_record(content)

    monkeypatch.setattr(loader, "read_record", log_record)
    evaluated.syncd("next")
    evaluated.syncd("done", "d")
    assert types == ["iteration", "start", "done"]


def test_unread_results_are_counted(evaluated, skimming):
    with closing(open_checkout(locate(str(evaluated.path)))) as checkout:
        assert checkout.records().count() == 4


@pytest.mark.parametrize("folder", ["0000", "9999"], ids=["filed earlier", "filed later"])
@pytest.mark.parametrize(
    "changes",
    [{"id": "other"}, {"case": "same id"}, {"results": "malformed"}, {"format": 2}, {"id": ""}],
    ids=json.dumps,
)
def test_an_index_that_skimmed_equals_one_that_grew(evaluated, monkeypatch, folder, changes):
    copy_attempt(evaluated, folder, **changes)
    grown = dump_tables(evaluated)
    delete_indexes(evaluated)
    monkeypatch.setattr(ingest, "_FEWEST_TO_SKIM", 1)
    assert dump_tables(evaluated) == grown


def test_records_added_beside_unread_ones_give_the_same_index(evaluated, skimming):
    evaluated.syncd("done", "d")
    evaluated.syncd("start", "p")
    grown = dump_tables(evaluated)
    delete_indexes(evaluated)
    assert dump_tables(evaluated) == grown


def test_the_first_reader_of_results_is_warned_of_a_malformed_one(evaluated, skimming):
    copy_attempt(evaluated, "9999", id="other", results="malformed")
    delete_indexes(evaluated)
    assert "records/9999/copy.json" in evaluated.run("sql", "select count(*) from runs").err
