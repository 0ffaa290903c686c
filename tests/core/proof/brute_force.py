"""The rules of a walk, written a second time from the manual, and a search of every state.

It shares no code with syncd. Conditions are in the map spelling, and each key has a small fixed
universe that holds a value from every class that the generated literals can tell apart.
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
    """Make a state hashable, with True apart from 1."""
    items = [(key, type(value) is bool, value) for key, value in state.items() if value is not None]
    return tuple(sorted(items))


def thaw(frozen):
    return {key: value for key, _, value in frozen}


def equal(value, literal):
    if value is None or (type(value) is bool) != (type(literal) is bool):
        return False
    return value == literal


def compare(value, name, operand):
    if name in ORDERINGS:
        return type(value) in (int, float) and ORDERINGS[name](value, operand)
    if name == "in":
        return any(equal(value, literal) for literal in operand)
    if name == "exists":
        return (value is not None) == operand
    return equal(value, operand) == (name == "eq")


def holds(condition, state):
    return all(clause_holds(key, wanted, state) for key, wanted in condition.items())


def clause_holds(key, wanted, state):
    if key == "not":
        return not holds(wanted, state)
    if key == "all":
        return all(holds(part, state) for part in wanted)
    if key == "any":
        return any(holds(part, state) for part in wanted)
    tests = wanted if isinstance(wanted, dict) else {"eq": wanted}
    return all(compare(state.get(key), name, operand) for name, operand in tests.items())


def list_keys(condition):
    for key, wanted in condition.items():
        if key in UNIVERSE:
            yield key
        elif key == "not":
            yield from list_keys(wanted)
        else:
            for part in wanted:
                yield from list_keys(part)


def list_assignments(options):
    """Yield every way to give each key one of its options."""
    for values in itertools.product(*options.values()):
        yield dict(zip(options, values, strict=True))


def list_reportable(key, kind):
    if isinstance(kind, list):
        return kind
    fits = {
        "boolean": lambda value: type(value) is bool,
        "string": lambda value: type(value) is str,
        "number": lambda value: type(value) in (int, float),
        "count": lambda value: type(value) is int and value >= 0,
    }[kind]
    return [value for value in [*UNIVERSE[key], False] if fits(value)]


class Exploration:
    """Every arrival that a walk can make. An arrival is a step's id and a frozen state."""

    def __init__(self, path, directives):
        self.path = path
        self.directives = directives
        self.steps = {step["id"]: step for step in path["steps"]}
        self.following = dict(itertools.pairwise([*self.steps, "end"]))
        self.depth = {}  # the fewest moves to each arrival
        self.sources = {}  # the arrivals that lead to each
        self.blocks = {}  # the fewest moves to each (code, step)
        self.steps_run = set()
        self.branches_taken = set()
        self.explore()

    def explore(self):
        entry = {"all": [self.path.get("applies_when", {}), self.path.get("invariant", {})]}
        for state in list_assignments(UNIVERSE):
            if holds(entry, state):
                self.depth[next(iter(self.steps)), freeze(state)] = 0
        queue = deque(self.depth)
        while queue:
            arrival = queue.popleft()
            name, frozen = arrival
            if name == "end":
                continue
            for target, state in self.arrive(name, thaw(frozen), self.depth[arrival]):
                successor = (target, freeze(state))
                self.sources.setdefault(successor, []).append(arrival)
                if successor not in self.depth:
                    self.depth[successor] = self.depth[arrival] + 1
                    queue.append(successor)

    def arrive(self, name, state, depth):
        """Yield each step and state that can come next."""
        step = self.steps[name]
        onward = step.get("next_on_success", self.following[name])
        if not holds(self.path.get("invariant", {}), state):
            self.blocks.setdefault(("broken-invariant", name), depth)
        else:
            yield from self.follow(name, step, onward, state, depth)

    def follow(self, name, step, onward, state, depth):
        """The same, once the invariant holds. `name` is the step's id in the whole walk."""
        directive = self.directives[step["directive"]]
        is_optional = not step.get("required", True)
        waits_for = step.get("waits_for", {})
        if not holds(waits_for, state):
            for change in list_assignments({key: UNIVERSE[key] for key in list_keys(waits_for)}):
                if holds(waits_for, state | change):
                    yield step["id"], state | change
        elif holds(directive.get("requires_state", {}), state):
            self.steps_run.add(name)
            invalidated = directive.get("invalidates_state", [])
            cleared = {key: value for key, value in state.items() if key not in invalidated}
            yield from self.succeed(name, step, directive, cleared, onward)
            if "next_on_failure" in step or is_optional:
                yield step.get("next_on_failure", onward), cleared
            if is_optional:
                yield onward, state
        elif is_optional:
            yield onward, state
        else:
            self.blocks.setdefault(("unmet-requirement", name), depth)

    def succeed(self, name, step, directive, state, onward):
        reports = directive.get("reports_state", {})
        options = {key: list_reportable(key, kind) for key, kind in reports.items()}
        for report in list_assignments(options):
            after = state | directive.get("produces_state", {}) | report
            for index, branch in enumerate(step.get("branches", [])):
                if holds(branch["when"], after):
                    self.branches_taken.add((name, index))
                    yield branch["next"], after
                    break
            else:
                yield onward, after

    def find_endless(self):
        """Return the arrivals from which no walk can end."""
        endless = set(self.depth)
        queue = deque(arrival for arrival in self.depth if arrival[0] == "end")
        while queue:
            arrival = queue.popleft()
            if arrival in endless:
                endless.remove(arrival)
                queue.extend(self.sources.get(arrival, ()))
        return endless

    def find_trapped_steps(self, endless):
        """Return the steps of the arrivals that a walk can come back to, wherever it goes next."""
        successors = {arrival: set() for arrival in endless}
        for arrival in endless:
            for source in endless.intersection(self.sources.get(arrival, ())):
                successors[source].add(arrival)

        @functools.cache
        def reachable(start):
            seen = set()
            fresh = {start}
            while fresh:
                seen |= fresh
                fresh = set().union(*(successors[arrival] for arrival in fresh)) - seen
            return seen

        return {
            arrival[0]
            for arrival in endless
            if all(arrival in reachable(other) for other in reachable(arrival))
        }

    def find_unused(self):
        reached = {name for name, _ in self.depth}
        for name, step in self.steps.items():
            if name not in reached:
                yield "unreachable-step", name
            elif name not in self.steps_run:
                yield "never-runs", name
            else:
                for index in range(len(step.get("branches", []))):
                    if (name, index) not in self.branches_taken:
                        yield "dead-branch", name, index


def find_all(path, directives):
    """Return each finding, with the moves in its shortest trace, or None where it has no trace.

    `no-exit` comes with the steps that it may point at.
    """
    return list_findings(Exploration(path, directives))


def list_findings(exploration):
    if not exploration.depth:
        return {("never-applies",): None}
    if exploration.blocks:
        return exploration.blocks
    endless = exploration.find_endless()
    if endless:
        return {("no-exit",): exploration.find_trapped_steps(endless)}
    return dict.fromkeys(exploration.find_unused())
