"""Checks the chains that contracts spawn."""

from collections.abc import Callable, Mapping

from syncd.base.codes import Code
from syncd.base.cycles import find_dependency_cycles
from syncd.core.check.entry import Entry
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.documents import Document
from syncd.core.definitions.parsed import Reference
from syncd.core.formats.problems import Problem


def check_spawned_chains(paths: Mapping[str, Entry], load: Callable[[Entry], Document]) -> None:
    """Leave out each chain that spawns a path with no contracts, or itself."""
    spawns: dict[str, list[Reference]] = {}
    for name, entry in paths.items():
        references = entry.list_contract_paths("chain")
        if references and not entry.left_out:
            spawns[name] = references

    for name, references in spawns.items():
        for _, spawned, pointer in references:
            if not paths[spawned].left_out and not is_chain(load(paths[spawned])):
                message = f"`{spawned}` is not a chain"
                hint = "a contract can spawn only a path with `contracts`"
                _reject(paths[name], Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer))
    _reject_loops(paths, spawns)


def _reject_loops(paths: Mapping[str, Entry], spawns: Mapping[str, list[Reference]]) -> None:
    graph = {name: [reference.name for reference in spawns[name]] for name in spawns}
    for loop in find_dependency_cycles(graph):
        for start, name in enumerate(loop):
            route = [*loop[start:], *loop[:start], name]
            reference = spawns[name][graph[name].index(route[1])]
            message = f"this chain spawns itself: {' -> '.join(route)}"
            hint = "remove one `chain`"
            _reject(paths[name], Problem(Code.CYCLE, message, hint, reference.pointer))


def _reject(entry: Entry, problem: Problem) -> None:
    entry.problems.append(problem)
    entry.leave_out_if_broken()
