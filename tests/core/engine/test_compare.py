import pytest

from syncd.core.engine.scores.compare import compare_runs
from syncd.core.engine.scores.confirm import Batch, Repeats
from syncd.core.engine.scores.pairs import PairedRuns
from syncd.core.engine.scores.repeat_budget import choose_repeats
from tests.benchmarks.verdicts import ATTEMPTS, ITERATION, RESULTS, make_run


def list_runs(passes, repeats=1):
    """Return a run for each count of passes."""
    return [
        make_run(str(case), [ATTEMPTS[repeat < count] for repeat in range(repeats)])
        for case, count in enumerate(passes)
    ]


def compare(old, new, repeats=1, batches=()):
    old_runs = list_runs(old, repeats)
    return compare_runs(ITERATION, old_runs, ITERATION, list_runs(new, repeats), batches)


def repeat(case, old_passes, new_passes):
    old = [RESULTS[number < old_passes] for number in range(10)]
    new = [RESULTS[number < new_passes] for number in range(10)]
    return Repeats(str(case), old, new)


@pytest.mark.parametrize(
    ("repeats", "cases", "verdict"),
    [
        (10, 20, "worse"),
        (10, 1, "worse"),
        (4, 1, "worse"),
        (3, 1, "inconclusive"),
        (5, 6, "worse"),
        (5, 7, "inconclusive"),
    ],
)
def test_always_to_never_in_one_case_is_corrected_for_the_number_of_cases(repeats, cases, verdict):
    old = [repeats] * cases
    assert compare(old, [0, *old[1:]], repeats)["verdict"] == verdict


def test_gains_elsewhere_do_not_make_up_for_a_collapse():
    assert compare([10, *[0] * 19], [0, *[10] * 19], repeats=10)["verdict"] == "worse"


def test_never_to_always_is_better():
    assert compare([0, 10, 10], [10, 10, 10], repeats=10)["verdict"] == "better"


def test_fresh_repeats_overrule_the_first_results():
    batch = Batch([repeat(case, 5, 5) for case in range(4)], among=4)
    assert compare([1] * 4, [0] * 4, batches=[batch])["verdict"] == "inconclusive"


def test_the_first_results_stand_while_a_case_that_fell_has_no_repeats():
    batch = Batch([repeat(case, 5, 5) for case in range(3)], among=4)
    comparison = compare([1] * 4, [0] * 4, batches=[batch])
    assert comparison["verdict"] == "worse"
    assert comparison["regressed"] == ["3"]


def test_small_falls_in_many_cases_are_confirmed_together():
    batch = Batch([repeat(case, 9, 7) for case in range(4)], among=4)
    comparison = compare([1] * 20, [0] * 4 + [1] * 16, batches=[batch])
    assert comparison["proven_worse"] == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("calls", "cases", "repeats", "shortfall"),
    [
        (60, ["0", "1", "2"], 10, 0),
        (59, ["0", "1"], 10, 0),
        (24, ["0", "1"], 6, 0),
        (19, ["0"], 5, 1),
        (9, [], 5, 11),
    ],
)
def test_repeats_are_cut_to_the_calls_that_are_left(calls, cases, repeats, shortfall):
    pairs = PairedRuns(list_runs([1, 1, 0, 1]), list_runs([0, 0, 1, 1])).pairs
    choice = choose_repeats(pairs, (), {pair.case: 2 for pair in pairs}, calls)
    assert [pair.case for pair in choice.pairs] == cases
    assert choice.repeats == repeats
    assert choice.shortfall == shortfall
