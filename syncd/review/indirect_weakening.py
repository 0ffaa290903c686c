"""How a suite or a gate was weakened from outside its own file."""

from collections.abc import Iterator, Mapping
from functools import partial

from syncd.base.wording import some
from syncd.core.definitions.chains.build import gates_of
from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.layout import matcher
from syncd.core.diff.differences import field_changes
from syncd.effects.models import ModelSpec
from syncd.evals.suite import Suite
from syncd.gates.run import commands_of
from syncd.grading.criteria import SCRIPT_REACH
from syncd.repo.revision import Revision


def indirect_weakenings(old: Suite, new: Suite) -> Iterator[str]:
    # One that the suite named, and names no longer, is told of as a change of the suite.
    if old.document.get("subject") in (None, new.document.get("subject")):
        yield from _swapped("subject", old.model, new.model)
    if old.document.get("judge") in (None, new.document.get("judge")):
        yield from _swapped("judge", old.judge, new.judge) if new.is_judged else ()
    for what, before, after in (
        ("its checks depend on", _scripts(old), _scripts(new)),
        ("its cases are given", _given(old), _given(new)),
    ):
        if changed := _changed(before, after):
            yield f"a file that {what} has changed: {some(changed)}"


def gate_swaps(base: Revision, head: Revision, former: str, path: str) -> Iterator[str]:
    """The path was called `former` at the base."""
    old, new = _gates(base, former), _gates(head, path)
    if any(one.method == "judge" for gate in new if gate.is_enabled for one in gate.criteria):
        yield from _swapped("judge", _judge(base), _judge(head))
    kept = {command.arguments for gate in new for command in commands_of(gate)}
    changed = set()
    for gate in old:
        is_the_work = matcher(list(gate.deliverables)) or (lambda _: False)
        for arguments in kept.intersection(command.arguments for command in commands_of(gate)):
            before, after = (
                side.command(arguments, reach=SCRIPT_REACH).inputs for side in (base, head)
            )
            changed |= {
                file for file in before if before[file] != after.get(file) and not is_the_work(file)
            }
    if changed:
        yield f"a file that its gates run has changed or gone: {some(sorted(changed))}"


def _gates(library: Revision, path: str) -> list[Gate]:
    return list(
        gates_of(path, library.document("path", path), partial(library.document, "directive"))
    )


def _judge(library: Revision) -> ModelSpec | None:
    name = library.config.get("judge", "")
    return library.model(name) if name in library.config.get("models", {}) else None


def _swapped(role: str, old: ModelSpec | None, new: ModelSpec | None) -> Iterator[str]:
    if old and not new:
        yield f"it has no {role} now; that was {old.label}"
    elif old and new and old.identity != new.identity:
        told = [one.text for one in field_changes(old.identity, new.identity, apart_from=["files"])]
        before, after = (model.identity.get("files") or {} for model in (old, new))
        told += (f"{file} has changed" for file in _changed(before, after))
        yield f"its {role} is swapped: {'; '.join(told) or 'it runs other files'}"


def _changed(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return [file for file, blob in before.items() if after.get(file, blob) != blob]


def _scripts(suite: Suite) -> dict[str, str]:
    """All that a check may run, but for the subject's own script."""
    commands = [one.command for case in suite.cases for one in case.criteria if one.command]
    tested = suite.library.command(suite.command.arguments).inputs if suite.command else {}
    return {
        file: blob
        for command in commands
        for file, blob in command.inputs.items()
        if file not in tested
    }


def _given(suite: Suite) -> dict[str, str]:
    return {file: blob for case in suite.cases for file, blob in case.files.values()}
