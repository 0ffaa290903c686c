"""The rules of calls, written a second time from the manual, for the search of every state.

It expands nothing. A step's name, such as s0.s2, is the stack of calls that it lies in.
"""

from tests.core.proof import brute_force
from tests.core.proof.brute_force import holds


def join(stack, name):
    return ".".join([*stack, name])


class Exploration(brute_force.Exploration):
    def __init__(self, path, callees, directives):
        self.callees = callees
        super().__init__(path, directives)

    def find_path(self, stack):
        path = self.path
        for name in stack:
            path = self.callees[find_step(path, name)["path"]]
        return path

    def arrive(self, name, state, depth):
        *stack, last = name.split(".")
        path = self.find_path(stack)
        if last == "end":
            yield self.leave_call(stack, state)
            return
        step = find_step(path, last)
        if stack and is_in_loop(path, last):
            yield from self.escalate(stack, state)
        if "path" in step:
            yield from self.enter_call(name, self.callees[step["path"]], state, depth)
        else:
            yield from self.do_step(stack, path, step, state, depth)

    def enter_call(self, name, callee, state, depth):
        if holds(callee.get("applies_when", {}), state):
            self.steps_run.add(name)
            yield f"{name}.{callee['steps'][0]['id']}", state
        else:
            self.blocks.setdefault(("unmet-requirement", name), depth)

    def leave_call(self, stack, state):
        *outer, name = stack
        path = self.find_path(outer)
        call = find_step(path, name)
        for index, branch in enumerate(call.get("branches", [])):
            if holds(branch["when"], state):
                self.branches_taken.add((join(outer, name), index))
                return join(outer, branch["next"]), state
        return join(outer, find_onward(path, call)), state

    def do_step(self, stack, path, step, state, depth):
        name = join(stack, step["id"])
        around = [self.find_path(stack[:length]) for length in range(len(stack) + 1)]
        if not all(holds(other.get("invariant", {}), state) for other in around):
            self.blocks.setdefault(("broken-invariant", name), depth)
            return
        for target, after in self.follow(name, step, find_onward(path, step), state, depth):
            yield join(stack, target), after

        directive = self.directives[step["directive"]]
        needs = {"all": [step.get("waits_for", {}), directive.get("requires_state", {})]}
        is_tried_again = step.get("required", True) and "next_on_failure" not in step
        if stack and holds(needs, state) and (is_tried_again or can_fail_too_often(path, step)):
            removed = dict.fromkeys(directive.get("invalidates_state", []))
            yield from self.escalate(stack, state | removed)

    def escalate(self, stack, state):
        if not stack:
            return
        *outer, name = stack
        path = self.find_path(outer)
        call = find_step(path, name)
        if "next_on_failure" in call and find_max_retries(path, call):
            yield join(outer, call["next_on_failure"]), state
        if "next_on_failure" not in call or can_fail_too_often(path, call):
            yield from self.escalate(outer, state)


def find_step(path, name):
    return next(step for step in path["steps"] if step["id"] == name)


def find_onward(path, step):
    names = [other["id"] for other in path["steps"]] + ["end"]
    return step.get("next_on_success", names[names.index(step["id"]) + 1])


def find_max_retries(path, step):
    return step.get("max_retries", path["max_retries"])


def can_fail_too_often(path, step):
    return find_max_retries(path, step) == 0 or is_in_loop(path, step["id"])


def is_in_loop(path, name):
    reached = set()
    fresh = {name}
    while fresh:
        step = find_step(path, fresh.pop())
        targets = {branch["next"] for branch in step.get("branches", [])}
        targets |= {find_onward(path, step), step.get("next_on_failure", "end")}
        fresh |= targets - reached - {"end"}
        reached |= targets
    return name in reached
