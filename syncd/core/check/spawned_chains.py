"""What is wrong with the chains that contracts spawn."""

from collections.abc import Callable, Mapping

from syncd.base.codes import Code
from syncd.base.cycles import loops
from syncd.core.check.entry import Entry
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.paths.model import Document
from syncd.core.formats.problems import Problem


def settle_spawning(paths: Mapping[str, Entry], document: Callable[[Entry], Document]) -> None:
    """Leaves out each chain that spawns a path with no contracts, or itself."""

    def refuse(name: str, problem: Problem) -> None:
        paths[name].problems.append(problem)
        paths[name].leave_out_if_broken()

    spawns = {
        name: [one for one in entry.references if one.kind == "path"]
        for name, entry in paths.items()
    }
    spawns = {name: found for name, found in spawns.items() if found and not paths[name].left_out}
    for name, references in spawns.items():
        for _, spawned, pointer in references:
            if not paths[spawned].left_out and not is_chain(document(paths[spawned])):
                hint = "a contract can spawn only a path with `contracts`"
                refuse(
                    name,
                    Problem(Code.UNKNOWN_REFERENCE, f"`{spawned}` is not a chain", hint, pointer),
                )
    for loop in loops({name: [one.name for one in found] for name, found in spawns.items()}):
        for place, name in enumerate(loop):
            told = [*loop[place:], *loop[: place + 1]]
            pointer = next(one.pointer for one in spawns[name] if one.name == told[1])
            message = f"this chain spawns itself: {' -> '.join(told)}"
            refuse(name, Problem(Code.CYCLE, message, "remove one `chain`", pointer))
