import pytest
from scipy import stats

from syncd.core.engine.scores.exact_tests import fisher_chance, sign_chance


@pytest.mark.parametrize(
    "counts", [(10, 10, 0, 10), (3, 3, 0, 3), (7, 9, 2, 30), (0, 4, 4, 4), (600, 1000, 550, 1000)]
)
def test_fishers_test_is_scipys(counts):
    old_passes, old_total, new_passes, new_total = counts
    table = [[old_passes, old_total - old_passes], [new_passes, new_total - new_passes]]
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    assert fisher_chance(*counts) == pytest.approx(expected)


@pytest.mark.parametrize(("losses", "wins"), [(6, 0), (15, 5), (0, 3), (1100, 1000)])
def test_the_sign_test_is_scipys(losses, wins):
    expected = stats.binomtest(wins, losses + wins, alternative="less").pvalue
    assert sign_chance(losses, wins) == pytest.approx(expected)
