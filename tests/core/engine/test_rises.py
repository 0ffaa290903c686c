"""When a rise in tokens is flagged."""

import random

import pytest

from syncd.core.engine.scores.rises import compare_usage


def run(tokens, repeats=1):
    return {"token_count": tokens, "repeats": repeats, "status": "passed", "definition": "same"}


def is_flagged(*pairs):
    [change] = compare_usage([(run(before), run(after)) for before, after in pairs])
    return change["large_rise"]


def test_five_times_is_enough_in_one_case():
    assert is_flagged((100, 500))


def test_twice_is_not_enough_in_one_case():
    assert not is_flagged((100, 250))


def test_twice_is_enough_across_the_cases():
    assert is_flagged((100, 210), (200, 450), (300, 640))


def test_a_few_tokens_are_never_a_large_rise():
    assert not is_flagged((2, 90), (2, 90), (2, 90))


def test_more_repeats_are_no_rise():
    [change] = compare_usage([(run(100), run(1000, repeats=10))])
    assert change["before"] == change["after"]


def test_a_case_with_unknown_tokens_is_left_out():
    [change] = compare_usage([(run(None), run(9000)), (run(100), run(100))])
    assert (change["cases"], change["after"]) == (1, 100)


@pytest.mark.parametrize("cases", [1, 2, 3, 5, 10, 30])
def test_noise_is_seldom_flagged(cases):
    """Each attempt is within a factor of 2.7 of the usual 19 times in 20."""
    draw = random.Random(cases).lognormvariate
    trials = [[(draw(8, 0.5), draw(8, 0.5)) for _ in range(cases)] for _ in range(1000)]
    assert sum(is_flagged(*pairs) for pairs in trials) <= 25
