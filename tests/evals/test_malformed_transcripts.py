import json

import pytest

from syncd.evals.jobs import can_be_graded
from syncd.storage.records.transcripts import decode_transcript

SOUND = {
    "format": 1,
    "id": "a",
    "output": "",
    "duration_ms": 3,
    "tokens": None,
    "files": {"a": {"base64": "AA==", "executable": True}},
}


def decode(stored):
    return decode_transcript(json.dumps(stored).encode())


def test_a_sound_transcript_can_be_graded():
    assert can_be_graded(decode(SOUND))


@pytest.mark.parametrize(
    "fault",
    [
        {"duration_ms": None},
        {"tokens": "9"},
        {"files": []},
        {"files": {"a": {"base64": "a"}}},
        {"removed": [1]},
    ],
)
def test_a_malformed_transcript_is_not_graded(fault):
    assert not can_be_graded(decode(SOUND | fault))
