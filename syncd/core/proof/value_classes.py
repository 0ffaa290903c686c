"""Splits each key's endless values into the few classes that a path's conditions can tell apart.

Each class is one bit of a wide integer. A *box* has some bits of every key, and stands for all the states that
combine them. A *point* is a box with one bit for each key.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import Comparison, Condition, comparisons
from syncd.core.definitions.paths.model import ReportedKey
from syncd.core.definitions.state import is_number
from syncd.core.proof.budget import Budget

_PLAIN_SAMPLES: tuple[Value | None, ...] = (None, True, False, 0)


class Key:
    def __init__(
        self, name: str, number: int, offset: int, tests: list[Comparison], budget: Budget
    ) -> None:
        self.name = name
        self.number = number
        self._tests = tests
        self._samples = samples([literal for test in tests for literal in test.literals])
        budget.spend(len(self._samples) * sum(len(test.literals) + 1 for test in tests) // 4)
        self._bit_of: dict[tuple[bool, ...], int] = {}
        self.examples: dict[
            int, Value | None
        ] = {}  # by bit; the first class is that of an absent key
        self._sample_bits = []
        for sample in self._samples:
            bit = self._bit_of.setdefault(self._verdicts(sample), 1 << (offset + len(self._bit_of)))
            self.examples.setdefault(bit, sample)
            self._sample_bits.append(bit)
        self.bits = tuple(self.examples)
        self.field = sum(self.bits)

    def bit(self, value: Value | None) -> int:
        return self._bit_of[self._verdicts(value)]

    def reportable(self, report: ReportedKey) -> dict[int, Value]:
        """The classes that a report can fall in, each with a value that the report accepts."""
        if isinstance(report.type, tuple):
            return {self.bit(choice): choice for choice in reversed(report.type)}
        pairs = reversed(list(zip(self._sample_bits, self._samples, strict=True)))
        return {
            bit: sample for bit, sample in pairs if sample is not None and report.accepts(sample)
        }

    def _verdicts(self, value: Value | None) -> tuple[bool, ...]:
        return tuple(test.accepts(value) for test in self._tests)


def samples(literals: list[Value]) -> list[Value | None]:
    """Values of which every possible value, and every possible count, behaves like one. The plainest come first."""
    numbers = sorted(
        {literal for literal in literals if not isinstance(literal, str) and is_number(literal)}
    )
    texts = list(dict.fromkeys(literal for literal in literals if isinstance(literal, str)))
    other = "other"
    while other in texts:
        other += "_"
    above = [math.floor(number) + 1 for number in numbers]
    below = [math.ceil(number) - 1 for number in numbers[:1]]
    between = [low / 2 + high / 2 for low, high in pairwise(numbers)]
    return [*_PLAIN_SAMPLES, *numbers, *above, *below, *between, *texts, other]


def keys_in(conditions: Iterable[Condition], budget: Budget) -> Iterator[Key]:
    """In order of first mention, which keeps keys that are tested together close in a diagram."""
    tests: dict[str, dict[str, Comparison]] = {}
    for condition in conditions:
        for test in comparisons(condition):
            tests.setdefault(test.key, {})[str(test)] = test
    offset = 0
    for number, (name, found) in enumerate(tests.items()):
        key = Key(name, number, offset, list(found.values()), budget)
        offset += len(key.bits)
        yield key
