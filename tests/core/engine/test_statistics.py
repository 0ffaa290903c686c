import itertools
import math
import random
from collections import Counter
from types import SimpleNamespace

import pytest
from scipy import stats

from syncd.core.engine.scores.compare import decide_by_interval, estimate_difference
from syncd.core.engine.scores.statistics import estimate_mean, kappa, t_quantile


def decide(differences):
    return decide_by_interval(estimate_mean(differences))


@pytest.mark.parametrize("freedom", [*range(1, 12), 28, 99, 1000, 9999])
def test_the_quantile_is_scipys(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)


@pytest.mark.parametrize("cases", [2, 3, 10, 29, 400])
def test_the_interval_is_scipys(cases):
    rng = random.Random(cases)
    before = [rng.random() for _ in range(cases)]
    after = [rng.random() for _ in range(cases)]
    differences = [new - old for old, new in zip(before, after, strict=True)]
    estimate = estimate_mean(differences)
    expected = stats.ttest_rel(after, before).confidence_interval()
    assert estimate.interval == pytest.approx(tuple(expected))
    assert estimate.standard_error == pytest.approx(stats.sem(differences))


@pytest.mark.parametrize("assertions", [1, 2, 5])
@pytest.mark.parametrize("cases", [1, 2, 3, 4, 6, 8, 12, 30])
def test_false_verdicts_come_up_about_one_time_in_twenty_at_most(cases, assertions):
    rng = random.Random(cases * 10 + assertions)

    def difference_by_chance():
        ease = rng.random()  # Each case has a difficulty of its own.
        moves = [(rng.random() < ease) - (rng.random() < ease) for _ in range(assertions)]
        return sum(moves) / assertions

    verdicts = [decide([difference_by_chance() for _ in range(cases)]) for _ in range(3000)]
    # Over 3,000 trials, chance alone moves 5% by up to a point.
    assert 1 - verdicts.count("inconclusive") / len(verdicts) < 0.06


@pytest.mark.parametrize(
    ("cases", "assertions", "rate"), [(3, 1, 0.031), (3, 3, 0.041), (8, 2, 0.064)]
)
def test_the_exact_rate_of_false_verdicts_where_every_assertion_is_a_coin_toss(
    cases, assertions, rate
):
    tosses = 2 * assertions  # for each case: before and after
    total = 0
    for heads in itertools.combinations_with_replacement(range(tosses + 1), cases):
        if decide([count / assertions - 1 for count in heads]) != "inconclusive":
            orders = math.factorial(cases) / math.prod(map(math.factorial, Counter(heads).values()))
            total += orders * math.prod(math.comb(tosses, count) / 2**tosses for count in heads)
    assert round(total, 3) == rate


def test_a_real_difference_is_found():
    assert decide([-0.5, -0.25, -0.5, 0, -0.25, -0.5]) == "worse"


def test_rounding_error_is_no_difference():
    assert decide([0.1 + 0.2 - 0.3] * 5) == "inconclusive"


def test_kappa_is_agreement_beyond_chance():
    pairs = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert kappa(pairs) == pytest.approx(0.4)


def test_kappa_is_unknown_where_there_is_only_one_verdict():
    assert kappa([(True, True)]) is None


@pytest.mark.parametrize("sign", [1, -1])
def test_an_interval_ends_where_a_pass_rate_must(sign):
    pairs = [SimpleNamespace(before=0, after=sign * gain) for gain in (1, 1, 1, 1, 0.5)]
    assert sign in estimate_difference(pairs).interval
