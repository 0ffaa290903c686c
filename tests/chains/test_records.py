"""The typed records of chains hold whatever the schema lets another clone write."""

import json

import pytest

from syncd.storage.records.chain_records import ChainRecord, ContractRecord, EvaluationRecord
from syncd.storage.records.stand_ins import make_stand_in

TYPES = {"chain": ChainRecord, "contract": ContractRecord, "evaluation": EvaluationRecord}


@pytest.fixture
def records(under_way):
    under_way.syncd("stop", "--project", "c", "--reason", "Called off")
    stored = [json.loads(body) for body in under_way.column("select body from records")]
    assert {record["type"] for record in stored} == set(TYPES)
    return stored


def assert_survives(record):
    written = TYPES[record["type"]].from_json(record).to_json()
    # As text, since 1 == 1.0.
    assert json.dumps(written, sort_keys=True) == json.dumps(record, sort_keys=True)


def test_unknown_keys_survive(records):
    for record in records:
        for result in record.get("criteria_results", ()):
            result["newer"] = 1
        assert_survives(record | {"newer": {"key": None}})


def test_what_a_tombstone_keeps_of_a_record_can_be_read(records):
    for record in records:
        assert_survives(make_stand_in(record))
