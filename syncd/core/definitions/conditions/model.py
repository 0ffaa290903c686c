"""Conditions on a state. Both spellings, map and text, are parsed into these four classes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from syncd.base.replies.core import Value
from syncd.core.definitions.state import State, is_number, literal, same

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, eq=False)
class Comparison:
    key: str
    operator: str  # ==, in, exists, or an ordering
    literals: tuple[Value, ...] = ()

    def accepts(self, value: Value | None) -> bool:
        """Whether this holds when the key has `value`; None stands for absent."""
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
        spelled = ", ".join(map(literal, self.literals))
        return (
            f"{self.key} in [{spelled}]"
            if self.operator == "in"
            else f"{self.key} {self.operator} {spelled}"
        )


@dataclass(frozen=True, eq=False)
class AllOf:
    parts: tuple[Condition, ...]

    def holds(self, state: State) -> bool:
        return all(part.holds(state) for part in self.parts)

    def __str__(self) -> str:
        return (
            " and ".join(
                f"({part})" if isinstance(part, AnyOf) else str(part) for part in self.parts
            )
            or "true"
        )


@dataclass(frozen=True, eq=False)
class AnyOf:
    parts: tuple[Condition, ...]

    def holds(self, state: State) -> bool:
        return any(part.holds(state) for part in self.parts)

    def __str__(self) -> str:
        return " or ".join(map(str, self.parts)) or "false"


@dataclass(frozen=True, eq=False)
class Not:
    part: Condition

    def holds(self, state: State) -> bool:
        return not self.part.holds(state)

    def __str__(self) -> str:
        part = self.part
        if not isinstance(part, Comparison):
            return f"not ({part})"
        if part.operator == "==":
            return f"{part.key} != {literal(part.literals[0])}"
        return f"not {part}"


Condition = Comparison | AllOf | AnyOf | Not
ALWAYS = AllOf(())
NEVER = AnyOf(())


def all_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def any_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def comparisons(condition: Condition) -> Iterator[Comparison]:
    if isinstance(condition, Comparison):
        yield condition
    else:
        for part in (condition.part,) if isinstance(condition, Not) else condition.parts:
            yield from comparisons(part)


def keys_of(condition: Condition) -> list[str]:
    return list(dict.fromkeys(comparison.key for comparison in comparisons(condition)))


def clauses(condition: Condition) -> list[Condition]:
    if isinstance(condition, AllOf):
        return [clause for part in condition.parts for clause in clauses(part)]
    return [condition]


def failing_clauses(condition: Condition, state: State) -> list[Condition]:
    return [clause for clause in clauses(condition) if not clause.holds(state)]


def explain(condition: Condition, state: State) -> list[str]:
    """Each clause that fails, with the values that make it fail."""

    def found(key: str) -> str:
        return f"{key} is {literal(state[key])}" if key in state else f"{key} is not set"

    return [
        f"{clause} ({', '.join(map(found, keys_of(clause))) or 'it never holds'})"
        for clause in failing_clauses(condition, state)
    ]


def settled(condition: Condition, state: State) -> bool | None:
    """The truth of a condition as far as the keys that are set decide it; None where it hangs on the others."""
    if isinstance(condition, Comparison):
        return condition.holds(state) if condition.key in state else None
    if isinstance(condition, Not):
        inner = settled(condition.part, state)
        return None if inner is None else not inner
    decisive = isinstance(condition, AnyOf)
    results = [settled(part, state) for part in condition.parts]
    if decisive in results:
        return decisive
    return None if None in results else not decisive
