"""A small, seeded run of the simulation whose table is in the docs."""

import pytest

from tests.benchmarks import verdicts

TRIALS = 200


@pytest.fixture(params=["coin tosses", "tau-bench"])
def noise(request):
    if request.param == "tau-bench":
        return verdicts.Noise(verdicts.read_tau_bench())
    return verdicts.Noise([0.5])


def test_a_harmless_edit_seldom_raises_an_alarm(noise):
    rates = verdicts.simulate(noise, verdicts.change_nothing, confirm=True, trials=TRIALS)
    assert rates.worse <= 0.05
    assert rates.alarm <= 0.10


def test_two_cases_that_go_from_always_to_never_are_caught(noise):
    rates = verdicts.simulate(noise, verdicts.break_two_cases, confirm=True, trials=TRIALS)
    assert rates.worse >= 0.95
