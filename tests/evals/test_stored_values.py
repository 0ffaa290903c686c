"""Transcripts and records as typed values, whoever wrote them."""

import json

import pytest

from syncd.evals.jobs import can_be_graded
from syncd.storage.records.eval_records import AttemptRecord, FeedbackRecord, IterationRecord
from syncd.storage.records.transcripts import decode_transcript
from tests.evals.suites import case, evaluate, suite

SOUND_TRANSCRIPT = {
    "format": 1,
    "id": "t",
    "output": "Said",
    "duration_ms": 3,
    "tokens": None,
    "files": {"a": {"base64": "AA==", "executable": True}},
}
RECORD_TYPES = {"iteration": IterationRecord, "attempt": AttemptRecord, "feedback": FeedbackRecord}


def decode(fields):
    return decode_transcript(json.dumps(SOUND_TRANSCRIPT | fields).encode())


def test_a_sound_transcript_can_be_graded():
    assert can_be_graded(decode({}))


@pytest.mark.parametrize(
    "malformed",
    [
        {"duration_ms": None},
        {"tokens": "9"},
        {"files": []},
        {"files": {"a": {"base64": "a"}}},
        {"removed": [1]},
    ],
)
def test_a_malformed_transcript_is_shown_but_not_graded(malformed):
    transcript = decode(malformed)
    assert transcript.output == "Said"
    assert not can_be_graded(transcript)


def test_a_transcript_keeps_keys_that_this_release_does_not_know():
    assert decode({"turns": [1]}).to_json()["turns"] == [1]


def test_every_record_of_the_logbook_survives_being_typed(repo):
    fails_on_b = {"command": ["grep", "say a"]}
    repo.commit(suite(case("a", "It has say"), case("b"), subject=fails_on_b))
    evaluate(repo, "--note", "null", code=1)
    repo.syncd("feedback", "s/a", "Wrong", "--verdict", "fail")
    files = repo.git("ls-tree", "-r", "--name-only", "refs/syncd/records", "records").split()
    records = [json.loads(repo.git("show", f"refs/syncd/records:{file}")) for file in files]

    assert {record["type"] for record in records} == RECORD_TYPES.keys()
    for record in records:
        newer = record | {"added_later": 1}
        assert RECORD_TYPES[record["type"]].from_json(newer).to_json() == newer
