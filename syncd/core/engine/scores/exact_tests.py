"""Exact tests of whether something passes less often than it did. Each gives a one-sided chance."""

from collections.abc import Iterable
from functools import cache
from math import comb

from syncd.base.replies.evals import Flip

# The chance of a false `worse` that each test may take. A verdict rests on two tests.
RISK = 0.025


@cache
def fisher_chance(old_passes: int, old_total: int, new_passes: int, new_total: int) -> float:
    """Return the chance that the new side gets this few of the passes, if both sides are alike."""
    passes = old_passes + new_passes
    ways = sum(
        comb(new_total, share) * comb(old_total, passes - share) for share in range(new_passes + 1)
    )
    return ways / comb(old_total + new_total, passes)


@cache
def sign_chance(losses: int, wins: int) -> float:
    """Return the chance of this few wins, if a win is as likely as a loss."""
    tosses = losses + wins
    ways = 0
    term = 1
    for count in range(wins + 1):
        ways += term
        term = term * (tosses - count) // (count + 1)
    return ways / (1 << tosses)


def case_chance(
    assertions: Iterable[Flip], old_repeats: int, new_repeats: int, *, of_rise: bool = False
) -> float:
    """Return the chance that one of a case's assertions falls, or rises, as far as one did.

    The assertions of one output fail together, so they are tested apart and never added up.
    """
    chances = []
    for assertion in assertions:
        old = (round(assertion["before"] * old_repeats), old_repeats)
        new = (round(assertion["after"] * new_repeats), new_repeats)
        chances.append(fisher_chance(*new, *old) if of_rise else fisher_chance(*old, *new))
    return min(chances) * len(chances) if chances else 1


def count_decisive_repeats(tests: int) -> int:
    """Return the fewest repeats at which always to never is beyond chance, among so many tests."""
    repeats = 1
    while fisher_chance(repeats, repeats, 0, repeats) * tests > RISK:
        repeats += 1
    return repeats
