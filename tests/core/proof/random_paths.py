"""Small paths that use every feature, from a seed."""

import random

LITERALS = {"flag": [True, False], "word": ["x", "y"], "n": [0, 1, 1.5, 2]}
REPORTS = {
    "flag": ["boolean"],
    "word": ["string", ["x", "y"], ["y", "z"]],
    "n": ["count", "number", [0, 2, "x"]],
}


def condition(chance, depth=0):
    key = chance.choice(list(LITERALS))
    literal = chance.choice(LITERALS[key])
    if depth < 2 and chance.random() < 0.3:
        parts = [condition(chance, depth + 1) for _ in range(2)]
        return chance.choice([{"any": parts}, {"any": parts}, {"all": parts}, {"not": parts[0]}])
    tests = [
        literal,
        literal,
        {"ne": literal},
        {"in": LITERALS[key][:2]},
        {"exists": chance.random() < 0.7},
    ]
    if key == "n":
        tests += [{name: literal} for name in ("lt", "le", "gt", "ge")] + [{"gt": 1, "lt": 2}]
    return {key: chance.choice(tests)}


def sometimes(chance, **makers):
    return {key: make() for key, (share, make) in makers.items() if chance.random() < share}


def random_path(seed):
    chance = random.Random(seed)
    names = [f"s{number}" for number in range(chance.randint(1, 6))]
    strictness = chance.choice([0.1, 0.4])

    def some_keys():
        return chance.sample(list(LITERALS), chance.randint(1, 2))

    def target():
        return chance.choice([*names, "end"])

    def branches():
        return [{"when": condition(chance), "next": target()} for _ in range(chance.randint(1, 2))]

    directives = {
        name: {"description": name}
        | sometimes(
            chance,
            requires_state=(strictness, lambda: condition(chance)),
            invalidates_state=(0.25, some_keys),
            produces_state=(
                0.4,
                lambda: {key: chance.choice(LITERALS[key]) for key in some_keys()},
            ),
            reports_state=(0.4, lambda: {key: chance.choice(REPORTS[key]) for key in some_keys()}),
        )
        for name in names
    }
    steps = [
        {"id": name, "directive": name}
        | sometimes(
            chance,
            required=(0.35, lambda: False),
            branches=(0.45, branches),
            next_on_success=(0.15, target),
            next_on_failure=(0.25, target),
            waits_for=(0.15, lambda: condition(chance)),
        )
        for name in names
    ]
    entry = sometimes(
        chance,
        applies_when=(0.7, lambda: condition(chance)),
        invariant=(0.2, lambda: condition(chance)),
    )
    return {"steps": steps, "max_retries": 1000, "max_visits": 1000} | entry, directives
