"""Small paths that use every feature, from a seed."""

import random

LITERALS = {"flag": [True, False], "word": ["x", "y"], "n": [0, 1, 1.5, 2]}
REPORTS = {
    "flag": ["boolean"],
    "word": ["string", ["x", "y"], ["y", "z"]],
    "n": ["count", "number", [0, 2, "x"]],
}


def random_condition(rng, depth=0):
    key = rng.choice(list(LITERALS))
    literal = rng.choice(LITERALS[key])
    if depth < 2 and rng.random() < 0.3:
        parts = [random_condition(rng, depth + 1) for _ in range(2)]
        return rng.choice([{"any": parts}, {"any": parts}, {"all": parts}, {"not": parts[0]}])
    tests = [
        literal,
        literal,
        {"ne": literal},
        {"in": LITERALS[key][:2]},
        {"exists": rng.random() < 0.7},
    ]
    if key == "n":
        tests += [{name: literal} for name in ("lt", "le", "gt", "ge")] + [{"gt": 1, "lt": 2}]
    return {key: rng.choice(tests)}


def sometimes(rng, **makers):
    """Return some of the keys. Each comes with its probability and the maker of its value."""
    return {
        key: make() for key, (probability, make) in makers.items() if rng.random() < probability
    }


def random_path(seed, most_steps=6, strictness=None):
    rng = random.Random(seed)
    names = [f"s{number}" for number in range(rng.randint(1, most_steps))]
    if strictness is None:
        strictness = rng.choice([0.1, 0.4])

    def some_keys():
        return rng.sample(list(LITERALS), rng.randint(1, 2))

    def target():
        return rng.choice([*names, "end"])

    def branches():
        return [{"when": random_condition(rng), "next": target()} for _ in range(rng.randint(1, 2))]

    def random_directive(name):
        fields = sometimes(
            rng,
            requires_state=(strictness, lambda: random_condition(rng)),
            invalidates_state=(0.25, some_keys),
            produces_state=(0.4, lambda: {key: rng.choice(LITERALS[key]) for key in some_keys()}),
            reports_state=(0.4, lambda: {key: rng.choice(REPORTS[key]) for key in some_keys()}),
        )
        return {"description": name, **fields}

    def random_step(name):
        fields = sometimes(
            rng,
            required=(0.35, lambda: False),
            branches=(0.45, branches),
            next_on_success=(0.15, target),
            next_on_failure=(0.25, target),
            waits_for=(0.15, lambda: random_condition(rng)),
        )
        return {"id": name, "directive": name, **fields}

    directives = {name: random_directive(name) for name in names}
    steps = [random_step(name) for name in names]
    entry = sometimes(
        rng,
        applies_when=(0.7, lambda: random_condition(rng)),
        invariant=(0.2, lambda: random_condition(rng)),
    )
    return {"steps": steps, "max_retries": 1000, "max_visits": 1000, **entry}, directives


def random_calls(seed):
    """Return a path, the paths below it by name, and all their directives."""
    rng = random.Random(seed)
    paths = {}
    directives = {}
    for level, name in enumerate(["inner", "middle", "outer"]):
        path, own = random_path(seed * 3 + level, most_steps=3, strictness=rng.choice([0, 0.2]))
        directives |= {f"{name}-{key}": directive for key, directive in own.items()}
        steps = [step | {"directive": f"{name}-{step['id']}"} for step in path["steps"]]
        surely_a_call = rng.randrange(len(steps))
        for index, step in enumerate(steps):
            if paths and (index == surely_a_call or rng.random() < 0.3):
                steps[index] = make_call(rng, step, rng.choice(list(paths)), steps)
            if rng.random() < 0.15:
                steps[index]["max_retries"] = 0
        if name != "outer" and rng.random() < 0.7:
            path.pop("applies_when", None)
        paths[name] = path | {"steps": steps, "max_retries": 1, "max_visits": 2}
    return paths.pop("outer"), paths, directives


def make_call(rng, step, callee, steps):
    call = {key: step[key] for key in ("id", "branches", "next_on_success") if key in step}
    if rng.random() < 0.5:
        call["next_on_failure"] = rng.choice([*(other["id"] for other in steps), "end"])
    return call | {"path": callee}
