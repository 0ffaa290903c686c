"""The rules of a walk, written a second time from the manual, and a search of every concrete state.

It shares no code with syncd. Conditions are in the map spelling, and each key has a small fixed universe that
holds a value from every class that the generated literals can tell apart.
"""

import functools
import itertools
import operator
from collections import deque

NUMBERS = [-1, 0, 0.5, 1, 1.25, 1.5, 1.75, 2, 3]
UNIVERSE = {
    "flag": [None, True, False, 1, "x"],
    "word": [None, True, 0, "x", "y", "z"],
    "n": [None, True, "x", *NUMBERS],
}
ORDERINGS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}


def freeze(state):
    return tuple(
        sorted(
            (key, type(value) is bool, value) for key, value in state.items() if value is not None
        )
    )


def thaw(frozen):
    return {key: value for key, _, value in frozen}


def equal(value, literal):
    return (
        value is not None and (type(value) is bool) == (type(literal) is bool) and value == literal
    )


def test(value, name, operand):
    if name in ORDERINGS:
        return type(value) in (int, float) and ORDERINGS[name](value, operand)
    if name == "in":
        return any(equal(value, one) for one in operand)
    if name == "exists":
        return (value is not None) == operand
    return equal(value, operand) == (name == "eq")


def holds(condition, state):
    def entry(key, wanted):
        if key == "not":
            return not holds(wanted, state)
        if key in ("all", "any"):
            return (all if key == "all" else any)(holds(part, state) for part in wanted)
        tests = wanted if isinstance(wanted, dict) else {"eq": wanted}
        return all(test(state.get(key), name, operand) for name, operand in tests.items())

    return all(entry(key, wanted) for key, wanted in condition.items())


def keys(condition):
    for key, wanted in condition.items():
        if key in UNIVERSE:
            yield key
        else:
            for part in [wanted] if key == "not" else wanted:
                yield from keys(part)


def assignments(options):
    return [
        dict(zip(options, values, strict=True)) for values in itertools.product(*options.values())
    ]


def reportable(key, kind):
    if isinstance(kind, list):
        return kind
    fits = {
        "boolean": lambda value: type(value) is bool,
        "string": lambda value: type(value) is str,
        "number": lambda value: type(value) in (int, float),
        "count": lambda value: type(value) is int and value >= 0,
    }[kind]
    return [value for value in [*UNIVERSE[key], False] if fits(value)]


def arrive(path, directives, number, state):
    """Yields facts, and (next step, next state) pairs."""
    steps = path["steps"]
    step, directive = steps[number], directives[steps[number]["directive"]]
    name, optional = step["id"], not step.get("required", True)
    onward = step.get("next_on_success", steps[number + 1]["id"] if steps[number + 1 :] else "end")
    if not holds(path.get("invariant", {}), state):
        yield "fact", ("broken-invariant", name)
    elif not holds(waits := step.get("waits_for", {}), state):
        for change in assignments({key: UNIVERSE[key] for key in keys(waits)}):
            if holds(waits, state | change):
                yield name, state | change
    elif not holds(directive.get("requires_state", {}), state):
        yield (onward, state) if optional else ("fact", ("unmet-requirement", name))
    else:
        yield "fact", ("runs", name)
        cleared = {
            key: value
            for key, value in state.items()
            if key not in directive.get("invalidates_state", [])
        }
        for report in assignments(
            {key: reportable(key, kind) for key, kind in directive.get("reports_state", {}).items()}
        ):
            after = cleared | directive.get("produces_state", {}) | report
            taken = [
                place
                for place, branch in enumerate(step.get("branches", []))
                if holds(branch["when"], after)
            ]
            if taken:
                yield "fact", ("taken", name, taken[0])
            yield (step["branches"][taken[0]]["next"] if taken else onward), after
        if "next_on_failure" in step or optional:
            yield step.get("next_on_failure", onward), cleared
        if optional:
            yield onward, state


def findings(path, directives):
    """Each finding, with the number of moves in its shortest trace, or None where it has no trace.

    `no-exit` comes with the steps that it may point at.
    """
    numbers = {step["id"]: number for number, step in enumerate(path["steps"])}
    entry = {"all": [path.get("applies_when", {}), path.get("invariant", {})]}
    depth = {
        (path["steps"][0]["id"], freeze(state)): 0
        for state in assignments(UNIVERSE)
        if holds(entry, state)
    }
    if not depth:
        return {("never-applies",): None}
    facts, sources, queue = {}, {}, deque(depth)
    while queue:
        node = queue.popleft()
        for target, what in (
            () if node[0] == "end" else arrive(path, directives, numbers[node[0]], thaw(node[1]))
        ):
            if target == "fact":
                facts.setdefault(what, depth[node])
                continue
            following = (target, freeze(what))
            sources.setdefault(following, []).append(node)
            if following not in depth:
                depth[following] = depth[node] + 1
                queue.append(following)
    if blocks := {fact: moves for fact, moves in facts.items() if fact[0] not in ("runs", "taken")}:
        return blocks
    doomed, queue = dict(depth), deque(node for node in depth if node[0] == "end")
    while queue:
        if doomed.pop(node := queue.popleft(), None) is not None:
            queue.extend(sources.get(node, ()))
    if doomed:
        return {("no-exit",): trapping(doomed, sources)}
    return dict.fromkeys(unused(path, {step for step, _ in depth}, facts))


def trapping(doomed, sources):
    """The steps of the doomed arrivals to which a walk can come back from wherever it goes next."""
    onward = {node: set() for node in doomed}
    for node in doomed:
        for source in onward.keys() & sources.get(node, ()):
            onward[source].add(node)

    @functools.cache
    def reach(node):
        seen = fresh = {node}
        while fresh := set().union(*(onward[one] for one in fresh)) - seen:
            seen = seen | fresh
        return seen

    return {node[0] for node in doomed if all(node in reach(other) for other in reach(node))}


def unused(path, reached, facts):
    for step in path["steps"]:
        name = step["id"]
        if name not in reached:
            yield "unreachable-step", name
        elif ("runs", name) not in facts:
            yield "never-runs", name
        else:
            places = range(len(step.get("branches", [])))
            yield from (
                ("dead-branch", name, place)
                for place in places
                if ("taken", name, place) not in facts
            )
