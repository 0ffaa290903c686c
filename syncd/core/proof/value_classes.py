"""Splits each key's endless values into the few classes that a path's conditions can tell apart.

Each class is one bit of a wide integer.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import Comparison, Condition, iter_comparisons
from syncd.core.definitions.paths.model import ReportedKey
from syncd.core.definitions.state import is_number
from syncd.core.proof.budget import Budget

Box = int  # some bits of every key; stands for all the states that combine them
Point = int  # a box with one bit for each key

_PLAIN_SAMPLES: tuple[Value | None, ...] = (None, True, False, 0)


class Key:
    """A key of the state, with its classes. The first class is that of an absent key."""

    def __init__(
        self, name: str, level: int, offset: int, tests: list[Comparison], budget: Budget
    ) -> None:
        self.name = name
        self.level = level  # its place among the keys, and so in a diagram
        self._tests = tests
        self._samples = sample_values([literal for test in tests for literal in test.literals])
        budget.spend(len(self._samples) * sum(len(test.literals) + 1 for test in tests) // 4)

        self.examples: dict[int, Value | None] = {}  # the plainest value of each class, by its bit
        self._bit_by_results: dict[tuple[bool, ...], int] = {}
        self._sample_bits = []
        for sample in self._samples:
            next_bit = 1 << (offset + len(self._bit_by_results))
            bit = self._bit_by_results.setdefault(self._run_tests(sample), next_bit)
            self.examples.setdefault(bit, sample)
            self._sample_bits.append(bit)
        self.bits = tuple(self.examples)
        self.mask = sum(self.bits)

    def classify(self, value: Value | None) -> int:
        """Return the bit of the class that `value` is in."""
        return self._bit_by_results[self._run_tests(value)]

    def example_at(self, point: Point) -> Value | None:
        return self.examples[point & self.mask]

    def reportable(self, report: ReportedKey) -> dict[int, Value]:
        """The classes that a report can fall in, each with the first value that it accepts."""
        if isinstance(report.type, tuple):
            return {self.classify(choice): choice for choice in reversed(report.type)}
        values: dict[int, Value] = {}
        for bit, sample in zip(self._sample_bits, self._samples, strict=True):
            if sample is not None and report.accepts(sample):
                values.setdefault(bit, sample)
        return values

    def _run_tests(self, value: Value | None) -> tuple[bool, ...]:
        return tuple(test.accepts(value) for test in self._tests)


def sample_values(literals: list[Value]) -> list[Value | None]:
    """Return values, the plainest first, of which every value and every count behaves like one."""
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


def classify_keys(conditions: Iterable[Condition], budget: Budget) -> Iterator[Key]:
    """Yield each key that the conditions read.

    They come in order of first mention, so keys that are tested together lie close in a diagram.
    """
    tests_by_key: dict[str, dict[str, Comparison]] = {}
    for condition in conditions:
        for test in iter_comparisons(condition):
            tests_by_key.setdefault(test.key, {})[str(test)] = test
    offset = 0
    for level, (name, tests) in enumerate(tests_by_key.items()):
        key = Key(name, level, offset, list(tests.values()), budget)
        offset += len(key.bits)
        yield key
