import pytest

from syncd.core.diff.config import diff_config

PIN = {"url": "../team", "commit": "a" * 40, "digest": "1" * 64}


def describe(old, new):
    return [change.text for change in diff_config({"libraries": old}, {"libraries": new})]


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"commit": "b" * 40, "digest": "2" * 64}, "moves from aaaaaaaaaa to bbbbbbbbbb"),
        ({"url": "../fork"}, "now comes from ../fork, not ../team"),
        ({"rev": "v2"}, "now follows v2, not HEAD"),
        ({"digest": "2" * 64}, "has another copy, though its commit is the same"),
    ],
)
def test_a_change_to_a_pin_is_told_in_a_sentence(change, text):
    assert describe({"team": PIN}, {"team": PIN | change}) == [f"the library team {text}"]


def test_a_library_that_comes_or_goes_is_named():
    assert describe({"old": PIN}, {"team": PIN}) == [
        "the library old is removed",
        "the library team is new, from ../team at aaaaaaaaaa",
    ]
