"""Whether one condition demands all that another does."""

import itertools
import math
from collections.abc import Iterator

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import (
    AllOf,
    Condition,
    iter_comparisons,
    list_condition_keys,
    split_clauses,
)
from syncd.core.definitions.state import State, is_number

_MAX_STATES = 20_000


def find_unimplied_clauses(condition: Condition, by: Condition) -> list[Condition]:
    """List the clauses that can fail while `by` holds, and those too large to decide."""
    premises = split_clauses(by)
    premise_texts = set(map(str, premises))
    return [
        clause
        for clause in split_clauses(condition)
        if str(clause) not in premise_texts and not _is_implied(clause, premises)
    ]


def _is_implied(clause: Condition, premises: list[Condition]) -> bool:
    keys = set(list_condition_keys(clause))
    relevant = AllOf(tuple(premise for premise in premises if _is_relevant(premise, keys)))
    literals: dict[str, list[Value]] = {}
    for comparison in iter_comparisons(AllOf((clause, relevant))):
        literals.setdefault(comparison.key, []).extend(comparison.literals)
    samples = {key: list(_sample_values(values)) for key, values in literals.items()}
    if math.prod(map(len, samples.values())) > _MAX_STATES:
        return False
    return all(clause.holds(state) for state in _iter_states(samples) if relevant.holds(state))


def _is_relevant(premise: Condition, keys: set[str]) -> bool:
    """Return whether a premise reads one of the keys, or is a constant."""
    premise_keys = list_condition_keys(premise)
    return not premise_keys or not keys.isdisjoint(premise_keys)


def _iter_states(samples: dict[str, list[Value | None]]) -> Iterator[State]:
    for values in itertools.product(*samples.values()):
        yield {key: value for key, value in zip(samples, values, strict=True) if value is not None}


def _sample_values(literals: list[Value]) -> Iterator[Value | None]:
    """Yield one value for each way that comparisons with these literals can come out."""
    yield None  # The key is not set.
    yield "\0 any other"
    yield from {repr(value): value for value in literals}.values()  # A set would take True for 1.
    numbers = sorted(
        {value for value in literals if is_number(value) and isinstance(value, int | float)}
    )
    if numbers and max(map(abs, numbers)) < 1e300:
        # A step of 1 alone would be lost on a large float.
        yield numbers[0] - 1 - abs(numbers[0])
        yield numbers[-1] + 1 + abs(numbers[-1])
        for low, high in itertools.pairwise(numbers):
            yield (low + high) / 2
