"""An expanded path with no calls left in its routes, to draw it or to compare it.

A walk passes through calls, but rests only at steps. Here each route leads straight to a step.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.paths.build import expand_steps

# A step's key for where else a walk can go without its success: a called path can escalate, and a
# failure or a skip that completes one takes the call's branches.
DETOURS = "detours"
_MAX_EXITS = 50  # The branches of calls inside calls multiply.


class Exit(NamedTuple):
    """A way on. Of a list of them, the first whose conditions all hold is taken."""

    conditions: tuple[Any, ...]
    next: str


class CallRoutes:
    """Where the jumps of an expanded path arrive."""

    def __init__(self, path: Document) -> None:
        self._calls: dict[str, Document] = path.get("calls", {})
        self._after: dict[str, list[Exit]] = {}  # By CALL.end. An outer call comes first.
        for call_id, call in self._calls.items():
            self._after[f"{call_id}.{END}"] = _limit_exits(call_id, self.list_exits(call))

    def follow(self, target: str) -> list[Exit]:
        while target in self._calls:
            target = self._calls[target]["first"]
        return self._after.get(target, [Exit((), target)])

    def find_arrival(self, target: str) -> str:
        """Return the step that a jump arrives at, if it takes no call's branch."""
        return self.follow(target)[-1].next

    def list_exits(self, step: Document) -> list[Exit]:
        """List where the success of a step or a call leads."""
        exits = []
        for branch in step.get("branches", ()):
            for conditions, target in self.follow(branch["next"]):
                exits.append(Exit((branch["when"], *conditions), target))
        return exits + self.follow(step["next_on_success"])

    def list_detours(self, step: Document) -> list[str]:
        exits = []
        if "next_on_failure" in step:
            exits += self.follow(step["next_on_failure"])[:-1]
        if not step["required"]:
            exits += self.follow(step["next_on_success"])[:-1]
        for call_id in list_outer_ids(step["id"]):
            if "next_on_failure" in self._calls[call_id]:
                exits += self.follow(self._calls[call_id]["next_on_failure"])
        return list(dict.fromkeys(way.next for way in exits))


def flatten_path(path: Document) -> Document:
    """Return an expanded path as one that has the same steps and routes, and no calls."""
    if "calls" not in path:
        return path
    routes = CallRoutes(path)
    steps = [_reroute(step, routes) for step in index_steps(path).values()]
    return omit_keys(path, "calls", "written_steps") | {"steps": steps}


def index_steps(path: Document) -> dict[str, Document]:
    """Return a path's steps, each with its next_on_success spelt out."""
    steps = expand_steps(path)
    following = [step["id"] for step in steps[1:]] + [END]
    return {
        step["id"]: {"next_on_success": successor} | step
        for step, successor in zip(steps, following, strict=True)
    }


def list_outer_ids(inner: str) -> list[str]:
    """List the ids of the calls around a step or a call, the outermost first."""
    parts = inner.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts))]


def group_by_call(path: Document) -> dict[str, list[str]]:
    """Return the ids of the steps inside each call of an expanded path, at any depth."""
    inside: dict[str, list[str]] = {call_id: [] for call_id in path.get("calls", ())}
    if inside:
        for step in path["steps"]:
            for call_id in list_outer_ids(step["id"]):
                inside[call_id].append(step["id"])
    return inside


def rename_steps(path: Document, ids: Mapping[str, str]) -> Document:
    """Return a path with other ids for some steps, in its routes too."""

    def rename(step_id: str) -> str:
        return ids.get(step_id, step_id)

    steps = []
    for step in index_steps(path).values():
        for key in step.keys() & {"id", "next_on_success", "next_on_failure"}:
            step[key] = rename(step[key])
        for key in step.keys() & {"independent_of", DETOURS}:
            step[key] = [rename(other) for other in step[key]]
        if "branches" in step:
            step["branches"] = [way | {"next": rename(way["next"])} for way in step["branches"]]
        steps.append(step)
    return path | {"steps": steps}


def can_enter_again(steps: Mapping[str, Document], inside: set[str]) -> bool:
    """Return whether a walk that has left some steps can come back to them."""
    waiting = [target for step in inside for target in _list_targets(steps[step])]
    seen = {END, *inside}
    while waiting:
        step = waiting.pop()
        if step not in seen:
            seen.add(step)
            targets = _list_targets(steps[step])
            if inside.intersection(targets):
                return True
            waiting += targets
    return False


def _list_targets(step: Document) -> list[str]:
    branches = [branch["next"] for branch in step["branches"]]
    return [*branches, step["next_on_success"], step.get("next_on_failure", END), *step[DETOURS]]


def _reroute(step: Document, routes: CallRoutes) -> Document:
    *branches, otherwise = routes.list_exits(step)
    flat = step | {
        "branches": [{"when": _join(way.conditions), "next": way.next} for way in branches],
        "next_on_success": otherwise.next,
        DETOURS: routes.list_detours(step),
    }
    if "next_on_failure" in step:
        flat["next_on_failure"] = routes.find_arrival(step["next_on_failure"])
    return flat


def _join(conditions: tuple[Any, ...]) -> Any:
    return conditions[0] if len(conditions) == 1 else {"all": list(conditions)}


def _limit_exits(call_id: str, exits: list[Exit]) -> list[Exit]:
    """Of too many exits, keep one to each step, on a condition that nothing is known about."""
    if len(exits) <= _MAX_EXITS:
        return exits
    targets = dict.fromkeys(way.next for way in exits[:-1])
    return [*(Exit(({f"{call_id}.leads_to": target},), target) for target in targets), exits[-1]]
