import itertools
import math
import random
from collections import Counter

import pytest
from scipy import stats

from syncd.core.engine.scores.compare import decide_by_interval
from syncd.core.engine.scores.statistics import estimate_mean, kappa, t_quantile


@pytest.mark.parametrize("freedom", [*range(1, 12), 28, 99, 1000, 9999])
def test_the_quantile_is_scipys(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)


@pytest.mark.parametrize("cases", [2, 3, 10, 29, 400])
def test_the_interval_is_scipys(cases):
    chance = random.Random(cases)
    before, after = ([chance.random() for _ in range(cases)] for _ in range(2))
    differences = [new - old for old, new in zip(before, after, strict=True)]
    found = estimate_mean(differences)
    assert found.interval == pytest.approx(
        tuple(stats.ttest_rel(after, before).confidence_interval())
    )
    assert found.standard_error == pytest.approx(stats.sem(differences))


@pytest.mark.parametrize("assertions", [1, 2, 5])
@pytest.mark.parametrize("cases", [1, 2, 3, 4, 6, 8, 12, 30])
def test_with_no_true_difference_a_verdict_comes_up_about_one_time_in_twenty_at_most(
    cases, assertions
):
    """Each case has a difficulty of its own. Over 3,000 trials, chance alone moves 5% by up to a point."""
    chance = random.Random(cases * 10 + assertions)

    def difference():
        ease = chance.random()
        return (
            sum((chance.random() < ease) - (chance.random() < ease) for _ in range(assertions))
            / assertions
        )

    verdicts = [decide_by_interval(estimate_mean([difference() for _ in range(cases)])) for _ in range(3000)]
    assert 1 - verdicts.count("inconclusive") / len(verdicts) < 0.06


@pytest.mark.parametrize(
    ("cases", "assertions", "rate"), [(3, 1, 0.031), (3, 3, 0.041), (8, 2, 0.064)]
)
def test_the_exact_rate_of_false_verdicts_where_every_assertion_is_a_coin_toss(
    cases, assertions, rate
):
    total = 0
    for outcomes in itertools.combinations_with_replacement(range(2 * assertions + 1), cases):
        if decide_by_interval(estimate_mean([one / assertions - 1 for one in outcomes])) != "inconclusive":
            orders = math.factorial(cases) / math.prod(
                map(math.factorial, Counter(outcomes).values())
            )
            total += orders * math.prod(
                math.comb(2 * assertions, one) / 4**assertions for one in outcomes
            )
    assert round(total, 3) == rate


def test_a_real_difference_is_found_and_rounding_is_not_one():
    assert decide_by_interval(estimate_mean([-0.5, -0.25, -0.5, 0, -0.25, -0.5])) == "worse"
    assert decide_by_interval(estimate_mean([0.1 + 0.2 - 0.3] * 5)) == "inconclusive"


def test_kappa():
    pairs = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert (kappa(pairs), kappa([(True, True)])) == (pytest.approx(0.4), None)
