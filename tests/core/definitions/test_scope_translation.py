import json
import random

from syncd.core.definitions.scopes import Scope, is_allowed_by

NAMES = ["src", "tests", "a.py", "b c.md", ".env", "é"]
WILDCARDS = ["*", "**", "*.py", "?", "[a-t]*"]


def make_pattern(chance):
    parts = chance.choices([*NAMES, *WILDCARDS], k=chance.randint(1, 3))
    start = chance.choice(["", "", "!", "/", "./", "!/", "#"])
    return start + "/".join(parts) + chance.choice(["", "", "/"])


def test_a_translated_scope_allows_the_same_files():
    chance = random.Random(1)
    for _ in range(500):
        scope = Scope(make_pattern(chance) for _ in range(chance.randint(0, 4)))
        translation = json.loads(json.dumps(scope.translate()))
        for _ in range(10):
            file = "/".join(chance.choices(NAMES, k=chance.randint(1, 4)))
            assert is_allowed_by(translation, file) == scope.allows(file), (scope.patterns, file)
