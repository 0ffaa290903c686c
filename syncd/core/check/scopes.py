"""Checks a path's scopes against its directives, and against what its gates need."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from syncd.base.codes import Code
from syncd.core.definitions.chains.build import build_gates
from syncd.core.definitions.chains.model import Gate, is_chain
from syncd.core.definitions.commands.scripts import SCRIPT_REACH, find_scripts
from syncd.core.definitions.documents import Document, select_text
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.paths.build import build_path, expand_steps
from syncd.core.definitions.paths.model import Path
from syncd.core.definitions.scopes import Scope, build_scope
from syncd.core.definitions.source import OutsideRepository, Source, join_path, resolve
from syncd.core.definitions.suites.assertions import strip_negations
from syncd.core.engine.transitions import list_targets
from syncd.core.formats.problems import Problem

# A placeholder, a set, an escape or a place outside the repository. No example can be made of it.
_UNKNOWABLE = re.compile(r"[$\[\\]|^\.\.|^[/~]")
_WILDCARD = re.compile(r"\*+|\?")


def check_scope_directives(path: Document, directives: Mapping[str, Document]) -> Iterator[Problem]:
    """Find the directives whose `edits` a step borrows in vain, or a contract cannot keep."""
    for route in ("steps.*.edits.*.like", "steps.*.edits.*.except"):
        for pointer, name in select_text(path, route):
            if "edits" not in directives[name]:
                message = f"the directive `{name}` has no `edits`"
                hint = f"give {name} its patterns, or write them here"
                yield Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer)
    for index, contract in enumerate(path.get("contracts", ())):
        name = contract.get("directive")
        if name and "edits" in directives[name] and "deliverables" not in contract:
            yield Problem(
                Code.LIKELY_MISTAKE,
                f"the `edits` of {name} holds a step to its files, and has no effect on a contract",
                "name the contract's files in `deliverables`",
                ("contracts", index, "directive"),
                severity="warning",
            )


def find_unwritable_needs(
    name: str, document: Document, directives: Mapping[str, Document]
) -> Summary:
    """Warn of each file that a gate needs, and that no step up to it may write.

    Each warning has a reference to its file, since `drop_met_needs` may yet find it there.
    """
    needs = Summary([], [])
    if is_chain(document):
        return needs
    scopes = {step["id"]: build_scope(step, directives) for step in expand_steps(document)}
    if all(scope.patterns is None for scope in scopes.values()):
        return needs
    path = build_path(name, document, directives)
    gates = build_gates(name, document, directives.__getitem__)
    for index, (step, gate) in enumerate(zip(scopes, gates, strict=True)):
        if not gate.is_run:
            continue
        earlier = [scopes[other] for other in _find_steps_up_to(path, step)]
        for kind, file in dict.fromkeys(_list_needs(gate)):
            if _UNKNOWABLE.search(file) or any(_may_write(scope, file) for scope in earlier):
                continue
            needs.problems.append(_warn_of_need(step, index, kind, file))
            needs.references.append(Reference(kind, file, ("steps", index)))
    return needs


def drop_met_needs(source: Source, needs: Summary) -> Iterator[Problem]:
    """Yield the warnings but for files that are there already, or that no scope is about."""
    for problem, (kind, file, _) in zip(needs.problems, needs.references, strict=False):
        if is_by_product(file) or (kind != "deliverable" and _exists(source, file)):
            continue
        if not _is_ignored(source, file):
            yield problem


def _list_needs(gate: Gate) -> Iterator[tuple[str, str]]:
    for pattern in gate.deliverables:
        if not pattern.startswith("!"):
            yield "deliverable", pattern.removeprefix("./").removeprefix("/")
    for criterion in gate.criteria:
        if criterion.check is None or criterion.is_manual:
            continue
        if "file_exists" in criterion.check:
            yield "file", join_path(criterion.check["file_exists"])
        command = strip_negations(criterion.check).get("command", ())
        for script in find_scripts(command, SCRIPT_REACH):
            if not script.startswith("-"):
                yield "script", join_path(script)


def _find_steps_up_to(path: Path, last: str) -> set[str]:
    """Return a step, and every step from which a walk can come to it."""
    sources: dict[str, list[str]] = {}
    for step in path.steps.values():
        for target in list_targets(step):
            sources.setdefault(target, []).append(step.id)
    for call in path.calls.values():
        sources.setdefault(call.first, []).append(call.id)
        inside = [step for step in path.steps if step.startswith(f"{call.id}.")]
        for target in list_targets(call):
            sources.setdefault(target, []).extend(inside)
    found = {last}
    waiting = [last]
    while waiting:
        new = set(sources.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found & path.steps.keys()


def _may_write(scope: Scope, pattern: str) -> bool:
    """Return whether a scope allows a file that one would write for a name or a pattern.

    Nearly any two patterns share some file, as docs/ and src/ do docs/src/a. So this tries only
    the folders and the names that they themselves speak of.
    """
    if scope.allows(_WILDCARD.sub("x", pattern)):
        return True
    is_one_file = "." in pattern.rpartition("/")[2][1:] and not _WILDCARD.search(pattern)
    if is_one_file or not pattern.strip(" /"):
        return False
    wanted = Scope([pattern])
    return any(
        wanted.allows(file) and scope.allows(file)
        for file in _make_examples([pattern, *scope.list_anchored()])
    )


def _make_examples(patterns: Sequence[str]) -> Iterator[str]:
    examples = [_WILDCARD.sub("x", pattern).lstrip("/") for pattern in patterns]
    folders = {"", *examples, *(example.rpartition("/")[0] for example in examples)}
    names = {example.rpartition("/")[2] or "x" for example in examples}
    for folder, name in product(folders, names):
        is_folder = "." not in folder.rpartition("/")[2][1:]
        if is_folder and not folder.startswith("!"):
            yield join_path(folder, name)


def _exists(source: Source, file: str) -> bool:
    folder = _WILDCARD.split(file)[0].rpartition("/")[0]
    try:
        if not _WILDCARD.search(file):
            return resolve(source, file)[1] is not None
    except OutsideRepository:
        return True
    # To list the whole repository would make every commit an input of the index.
    return not folder or any(map(Scope([f"/{file}"]).allows, source.files(folder)))


def _is_ignored(source: Source, file: str) -> bool:
    """Return whether the top .gitignore has a file, as it would what a build makes."""
    from pathspec import GitIgnoreSpec

    node = source.node(".gitignore")
    if node is None or node.kind != "file":
        return False
    try:
        lines = source.read(".gitignore").decode("utf-8-sig", errors="replace").splitlines()
        return GitIgnoreSpec.from_lines(lines).match_file(file)
    except (ValueError, re.error):  # git passes over a pattern that it cannot read.
        return False


def _warn_of_need(step: str, index: int, kind: str, file: str) -> Problem:
    hint = f"add it to the `edits` of {step} or of an earlier step"
    if kind != "deliverable":
        hint = f"commit it, or {hint}"
    return Problem(
        Code.OUT_OF_SCOPE,
        f"the gate of {step} needs the {kind} {file}, which no step up to it may write",
        hint,
        ("steps", index),
        severity="warning",
        step=step,
    )
