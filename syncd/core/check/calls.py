"""Checks the calls between paths, before any is expanded."""

from collections.abc import Iterator, Mapping

from syncd.base.codes import Code
from syncd.base.cycles import describe_cycle, find_dependency_cycles, sort_by_dependencies
from syncd.base.wording import some
from syncd.core.check.entry import Entry
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.documents import Document, select_text
from syncd.core.definitions.paths.build import expand_steps
from syncd.core.formats.problems import Problem

MAX_STEPS = 1_000  # Of a path with its calls expanded.
MAX_DEPTH = 16  # Of calls inside calls.


def order_by_calls(paths: Mapping[str, Entry]) -> list[Entry]:
    """Put each path after those that it calls, and chains last. Leave out any that calls itself."""
    callees = {
        name: [call.name for call in path.calls if call.name in paths]
        for name, path in paths.items()
    }
    order = list(paths)
    if any(callees.values()):
        for cycle in find_dependency_cycles(callees):
            for start, name in enumerate(cycle):
                _report_cycle(paths[name], cycle, start)
        for name, path in paths.items():
            if path.left_out:
                callees[name] = []
        order = sort_by_dependencies(callees)
    return sorted((paths[name] for name in order), key=_names_paths_in_contracts)


def check_calls(name: str, path: Document, callees: Mapping[str, Document]) -> list[Problem]:
    """Find what keeps a path from being expanded. `callees` are already expanded."""
    return (
        list(_check_not_chains(path, callees))
        or list(_check_size(name, path, callees))
        or list(_check_inner_rivals(path, callees))
    )


def _names_paths_in_contracts(path: Entry) -> bool:
    return len(path.references_to("path")) > len(path.calls)


def _report_cycle(path: Entry, cycle: list[str], start: int) -> None:
    callee = cycle[(start + 1) % len(cycle)]
    message = f"`{path.name}` calls itself: {describe_cycle(cycle, start)}"
    hint = "remove one of these calls; to repeat steps, lead back to them with a branch"
    pointer = next(call.pointer for call in path.calls if call.name == callee)
    path.problems.append(Problem(Code.CYCLE, message, hint, pointer))
    path.leave_out_if_broken()


def _check_not_chains(path: Document, callees: Mapping[str, Document]) -> Iterator[Problem]:
    for pointer, callee in select_text(path, "steps.*.path"):
        if is_chain(callees[callee]):
            message = f"`{callee}` is a chain, and a step can call only a path that has steps"
            hint = "call another path; only a contract can start a chain, with `chain`"
            yield Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer)


def _check_size(name: str, path: Document, callees: Mapping[str, Document]) -> Iterator[Problem]:
    """Count what the expansion would hold, without building it."""
    calls = select_text(path, "steps.*.path")
    sizes = {callee: len(document["steps"]) for callee, document in callees.items()}
    total = len(path["steps"]) - len(calls) + sum(sizes[callee] for _, callee in calls)
    if total > MAX_STEPS:
        pointer, largest = max(calls, key=lambda call: sizes[call[1]])
        message = f"with its calls, {name} has {total:,} steps, and the most is {MAX_STEPS:,}"
        hint = f"call {largest} less often, or repeat one call with a branch"
        yield Problem(Code.TOO_LARGE, message, hint, pointer)
        return

    depths = {callee: _measure_depth(document) for callee, document in callees.items()}
    for pointer, callee in calls:
        if depths[callee] >= MAX_DEPTH:
            message = f"calls are nested {depths[callee] + 1} deep, and the most is {MAX_DEPTH}"
            hint = f"write the steps of {callee} here, in place of the call"
            yield Problem(Code.TOO_LARGE, message, hint, pointer)


def _measure_depth(path: Document) -> int:
    return max((call_id.count(".") + 1 for call_id in path.get("calls", ())), default=0)


def _check_inner_rivals(path: Document, callees: Mapping[str, Document]) -> Iterator[Problem]:
    """Find each CALL.STEP in an `independent_of` that the called path does not have."""
    called = {step["id"]: step["path"] for step in expand_steps(path) if "path" in step}
    for pointer, rival in select_text(path, "steps.*.independent_of.*"):
        call_id, _, inner_id = rival.partition(".")
        if not inner_id:
            continue
        callee = callees[called[call_id]]
        inner_ids = [*(step["id"] for step in expand_steps(callee)), *callee.get("calls", ())]
        if inner_id not in inner_ids:
            known = [f"{call_id}.{other}" for other in inner_ids]
            hint = f"use one of: {some(known)}"
            message = f"{called[call_id]} has no step `{inner_id}`"
            yield Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer).suggest(rival, known)
