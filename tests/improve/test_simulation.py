"""How often a search ends in a proposal. tests/benchmarks/improve.py has the full figures."""

import pytest

from tests.improve.simulation import Setting, find_rule, measure_rate, memorise, write_noise

SETTINGS = [Setting(), Setting(worst_of=20), Setting(error_rate=0.7), Setting(cases=9)]


@pytest.mark.parametrize("setting", SETTINGS, ids=["plain", "unlucky", "errors", "small"])
@pytest.mark.parametrize("proposer", [write_noise, memorise])
def test_a_proposer_with_nothing_to_add_is_proposed_at_most_5_times_in_100(proposer, setting):
    assert measure_rate(proposer, setting, 100) <= 0.05


def test_a_real_improvement_is_usually_proposed():
    assert measure_rate(find_rule, Setting(cases=90), 20) >= 0.8
