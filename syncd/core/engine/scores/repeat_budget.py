"""Chooses which cases to repeat, and how often, within a number of calls."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from syncd.core.engine.scores.exact_tests import count_decisive_repeats
from syncd.core.engine.scores.pairs import Pair

USUAL_REPEATS = 10


class Choice(NamedTuple):
    pairs: list[Pair]
    repeats: int
    among: int  # These cases, and any others that fell.
    shortfall: int  # The calls that are lacking for the cases that fell and were left out.


def choose_repeats(
    pairs: Sequence[Pair], taken: Collection[str], costs: Mapping[str, int], calls: int
) -> Choice:
    """Choose among the cases that differ, apart from those that an earlier batch has `taken`.

    `costs` are the calls of one repeat of each case, on both sides. Where `calls` do not cover all,
    the cases that only rose are left out first. Then repeats are cut, as far as they can still
    decide, and last the cases that fell least are left for later.
    """
    waiting = [pair for pair in pairs if pair.has_changed and pair.case not in taken]
    fallen = [pair for pair in waiting if pair.has_fallen]
    fallen_earlier = sum(pair.has_fallen and pair.case in taken for pair in pairs)
    if not fallen and (taken or not waiting):
        return Choice([], 0, 0, shortfall=0)

    among = len(waiting) + fallen_earlier
    repeats = max(USUAL_REPEATS, _count_fewest_repeats(waiting, among))
    if repeats * _sum_costs(waiting, costs) <= calls:
        return Choice(waiting, repeats, among, shortfall=0)

    wanted = fallen or waiting
    among = len(wanted) + fallen_earlier
    fewest = _count_fewest_repeats(wanted, among)
    cost = _sum_costs(wanted, costs)
    if fewest * cost <= calls:
        affordable = min(USUAL_REPEATS, calls // max(cost, 1))
        return Choice(wanted, max(fewest, affordable), among, shortfall=0)
    if not fallen:
        return Choice([], 0, 0, shortfall=0)
    chosen = _take_greatest_falls(fallen, costs, calls // fewest)
    return Choice(chosen, fewest, among, shortfall=fewest * cost - calls)


def _count_fewest_repeats(pairs: Sequence[Pair], among: int) -> int:
    """Repeats overrule the first results, so there are never fewer of them than of those."""
    assertions = max(len(pair.assertions) for pair in pairs)
    first_repeats = max(min(pair.old["repeats"], pair.new["repeats"]) for pair in pairs)
    return max(count_decisive_repeats(among * assertions), first_repeats)


def _sum_costs(pairs: Sequence[Pair], costs: Mapping[str, int]) -> int:
    return sum(costs[pair.case] for pair in pairs)


def _take_greatest_falls(pairs: Sequence[Pair], costs: Mapping[str, int], calls: int) -> list[Pair]:
    chosen = []
    for pair in sorted(pairs, key=lambda pair: pair.after - pair.before):
        if costs[pair.case] <= calls:
            calls -= costs[pair.case]
            chosen.append(pair)
    return chosen
