"""Conditions on a state. Both spellings, map and text, are parsed into these four classes.

They are compared and hashed by identity, since Python's `==` would take True for 1.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, Final

from syncd.base.replies.core import Value
from syncd.core.definitions.state import State, format_literal, is_number
from syncd.core.formats.scalars import same

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Comparison:
    def __init__(self, key: str, operator: str, literals: tuple[Value, ...] = ()) -> None:
        self.key: Final = key
        self.operator: Final = operator  # `==`, `in`, `exists`, or one of ORDERINGS.
        self.literals: Final = literals

    def accepts(self, value: Value | None) -> bool:
        """Return whether this holds when the key has `value`. None stands for a key not set."""
        if value is None:
            return False
        if self.operator in ORDERINGS:
            return is_number(value) and ORDERINGS[self.operator](value, self.literals[0])
        return self.operator == "exists" or any(same(value, other) for other in self.literals)

    def holds(self, state: State) -> bool:
        return self.accepts(state.get(self.key))

    def __str__(self) -> str:
        if self.operator == "exists":
            return f"exists({self.key})"
        literals = ", ".join(map(format_literal, self.literals))
        if self.operator == "in":
            return f"{self.key} in [{literals}]"
        return f"{self.key} {self.operator} {literals}"


class AllOf:
    def __init__(self, parts: tuple[Condition, ...]) -> None:
        self.parts: Final = parts

    def holds(self, state: State) -> bool:
        return all(part.holds(state) for part in self.parts)

    def __str__(self) -> str:
        parts = (f"({part})" if isinstance(part, AnyOf) else str(part) for part in self.parts)
        return " and ".join(parts) or "true"


class AnyOf:
    def __init__(self, parts: tuple[Condition, ...]) -> None:
        self.parts: Final = parts

    def holds(self, state: State) -> bool:
        return any(part.holds(state) for part in self.parts)

    def __str__(self) -> str:
        return " or ".join(map(str, self.parts)) or "false"


class Not:
    def __init__(self, part: Condition) -> None:
        self.part: Final = part

    def holds(self, state: State) -> bool:
        return not self.part.holds(state)

    def __str__(self) -> str:
        part = self.part
        if not isinstance(part, Comparison):
            return f"not ({part})"
        if part.operator == "==":
            return f"{part.key} != {format_literal(part.literals[0])}"
        return f"not {part}"


Condition = Comparison | AllOf | AnyOf | Not
ALWAYS = AllOf(())
NEVER = AnyOf(())


def join_with_and(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def join_with_or(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def iter_comparisons(condition: Condition) -> Iterator[Comparison]:
    if isinstance(condition, Comparison):
        yield condition
    elif isinstance(condition, Not):
        yield from iter_comparisons(condition.part)
    else:
        for part in condition.parts:
            yield from iter_comparisons(part)


def list_condition_keys(condition: Condition) -> list[str]:
    """List the state keys that a condition reads, each once, in order."""
    return list(dict.fromkeys(comparison.key for comparison in iter_comparisons(condition)))


def split_clauses(condition: Condition) -> list[Condition]:
    """Split a condition into the parts that must all hold."""
    if isinstance(condition, AllOf):
        return [clause for part in condition.parts for clause in split_clauses(part)]
    return [condition]


def find_failing_clauses(condition: Condition, state: State) -> list[Condition]:
    return [clause for clause in split_clauses(condition) if not clause.holds(state)]


def explain_failure(condition: Condition, state: State) -> list[str]:
    """Describe each clause that fails, with the values that make it fail."""
    explanations = []
    for clause in find_failing_clauses(condition, state):
        values = ", ".join(_describe_key(key, state) for key in list_condition_keys(clause))
        explanations.append(f"{clause} ({values or 'it never holds'})")
    return explanations


def evaluate_partly(condition: Condition, state: State) -> bool | None:
    """Evaluate a condition on the keys that are set. None if the answer depends on the others."""
    if isinstance(condition, Comparison):
        return condition.holds(state) if condition.key in state else None
    if isinstance(condition, Not):
        inner = evaluate_partly(condition.part, state)
        return None if inner is None else not inner
    # One true part decides an `or`, and one false part an `and`.
    decisive = isinstance(condition, AnyOf)
    results = [evaluate_partly(part, state) for part in condition.parts]
    if decisive in results:
        return decisive
    return None if None in results else not decisive


def _describe_key(key: str, state: State) -> str:
    return f"{key} is {format_literal(state[key])}" if key in state else f"{key} is not set"
