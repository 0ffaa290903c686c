"""Whether one condition demands all that another does."""

import itertools
import math
from collections.abc import Iterator

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import AllOf, Condition, clauses, comparisons, keys_of
from syncd.core.definitions.state import is_number

_MOST_STATES = 20_000


def not_implied(condition: Condition, by: Condition) -> list[Condition]:
    """The clauses that can fail while `by` holds. One that is too large to decide counts among them."""
    given = clauses(by)
    spelled = set(map(str, given))
    return [
        clause
        for clause in clauses(condition)
        if str(clause) not in spelled and not _follows(clause, given)
    ]


def _follows(clause: Condition, given: list[Condition]) -> bool:
    keys = set(keys_of(clause))
    bearing = AllOf(
        tuple(one for one in given if not keys.isdisjoint(keys_of(one)) or not keys_of(one))
    )
    literals: dict[str, list[Value]] = {}
    for test in comparisons(AllOf((clause, bearing))):
        literals.setdefault(test.key, []).extend(test.literals)
    choices = [list(_telling_values(found)) for found in literals.values()]
    if math.prod(map(len, choices)) > _MOST_STATES:
        return False
    states = (
        {key: value for key, value in zip(literals, values, strict=True) if value is not None}
        for values in itertools.product(*choices)
    )
    return all(clause.holds(state) for state in states if bearing.holds(state))


def _telling_values(literals: list[Value]) -> Iterator[Value | None]:
    """One value for each way that comparisons with these literals can come out."""
    yield None
    yield "\0 any other"
    yield from {repr(value): value for value in literals}.values()
    numbers = sorted(
        {value for value in literals if is_number(value) and isinstance(value, int | float)}
    )
    if numbers and max(map(abs, numbers)) < 1e300:
        yield from (numbers[0] - 1 - abs(numbers[0]), numbers[-1] + 1 + abs(numbers[-1]))
        yield from ((low + high) / 2 for low, high in itertools.pairwise(numbers))
