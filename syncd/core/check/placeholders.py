"""Checks the placeholders of a path's gates against the keys that the path sets."""

from collections.abc import Iterator, Mapping

from syncd.core.definitions.chains.build import build_gates
from syncd.core.definitions.chains.model import AcceptanceCriterion, Gate, is_chain
from syncd.core.definitions.commands.rules import (
    check_command,
    is_likely_key,
    is_shell_variable,
    is_state_key,
)
from syncd.core.definitions.documents import Document, select
from syncd.core.definitions.templates import find_placeholders, list_texts
from syncd.core.definitions.unfilled import check_misspelt_keys, warn_of_unfilled
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Problem


def check_gate_placeholders(
    name: str, path: Document, directives: Mapping[str, Document]
) -> Iterator[Problem]:
    criteria = [directive.get("acceptance_criteria") for directive in directives.values()]
    if "${" not in repr([path, criteria]):
        return
    section = "contracts" if is_chain(path) else "steps"
    gates = build_gates(name, path, directives.__getitem__)
    for index, (owner, gate) in enumerate(zip(path[section], gates, strict=True)):
        rows = select(owner, "acceptance_criteria.*", (section, index))
        own_rows = {id(row): pointer for pointer, row in rows}
        for criterion in gate.criteria:
            pointer = own_rows.get(id(criterion.document))
            for problem in _check_criterion(criterion, gate, pointer or ()):
                if pointer:
                    yield problem
                else:  # It is written in a directive, and only here is it known what fills it.
                    message = f"in the criterion {criterion.id}, {problem.message}"
                    yield problem._replace(message=message, pointer=(section, index))
        for pointer, pattern in select(owner, "deliverables.*", (section, index)):
            for key in find_placeholders(pattern):
                why = "a pattern is used as it is written"
                yield warn_of_unfilled(f"${{{key}}}", why, "use a wildcard, such as *.md", pointer)


def _check_criterion(
    criterion: AcceptanceCriterion, gate: Gate, pointer: KeyPath
) -> Iterator[Problem]:
    if criterion.is_manual:
        return
    key = "check" if criterion.check else "description"
    known = gate.state_keys or frozenset()
    for inner, text in list_texts(criterion.document[key], (*pointer, key)):
        for name in dict.fromkeys(find_placeholders(text)):
            if name not in known and is_state_key(name):
                is_shells = "command" in inner and is_shell_variable(name, text)
                yield _warn_of_unknown_key(name, gate, inner, is_shells=is_shells)
    yield from check_misspelt_keys(criterion.document[key], (*pointer, key), known)

    for route in ("check.command", "check.not.command"):
        for inner, command in select(criterion.document, route, pointer):
            # Its own file shows what becomes of every other key, but takes these for a shell's.
            overlooked = {name for name in known if not is_likely_key(name, command)}
            yield from check_command(command, inner, overlooked.__contains__)


def _warn_of_unknown_key(name: str, gate: Gate, pointer: KeyPath, *, is_shells: bool) -> Problem:
    placeholder = f"${{{name}}}"
    if is_shells:
        why = "syncd takes it for a key before the shell sees it"
        hint = f"for the shell's own variable, write ${name} or ${placeholder}"
        return warn_of_unfilled(placeholder, why, hint, pointer)
    escape = f"write ${placeholder} for that very text"
    if gate.state_keys is None:
        hint = f"write the value itself, or {escape}"
        return warn_of_unfilled(placeholder, "a contract has no state", hint, pointer)
    advice = f"add it to a directive's reports_state, name it in applies_when, or {escape}"
    problem = warn_of_unfilled(placeholder, "nothing in the path sets it", advice, pointer)
    return problem.suggest(name, gate.state_keys)
