import pytest

from syncd.evals.plan import _can_be_graded

SOUND = {
    "output": "",
    "duration_ms": 3,
    "tokens": None,
    "files": {"a": {"base64": "AA==", "executable": True}},
}


def test_a_sound_transcript_can_be_graded():
    assert _can_be_graded(SOUND)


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
    assert not _can_be_graded(SOUND | fault)
