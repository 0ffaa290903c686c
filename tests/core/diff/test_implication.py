"""The test of implication by which a condition counts as weakened."""

import itertools
import random

from syncd.core.definitions.conditions.implication import find_unimplied_clauses
from syncd.core.definitions.conditions.parse_map import parse_condition

TESTS = ["{} == 1", "{} > 1", "{} <= 2", "{} != 2", "exists({})", "{} == 'x'", "{}"]
FORMS = ["{} and {}", "{} or {}", "{}", "not ({} and {})"]
VALUES = [None, True, False, "x", "y", 0, 1, 1.5, 2, 3]
STATES = [
    {key: value for key, value in zip("ab", values, strict=True) if value is not None}
    for values in itertools.product(VALUES, VALUES)
]


def random_condition(rng):
    parts = [rng.choice(TESTS).format(rng.choice("ab")) for _ in range(2)]
    return parse_condition(rng.choice(FORMS).format(*parts))


def test_implication_agrees_with_trying_every_state():
    rng = random.Random(0)
    for _ in range(500):
        old = random_condition(rng)
        new = random_condition(rng)
        allowed = [state for state in STATES if new.holds(state)]
        if allowed:
            is_implied = not find_unimplied_clauses(old, new)
            assert is_implied == all(map(old.holds, allowed)), (str(old), str(new))
