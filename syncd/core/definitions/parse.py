"""Parses one definition, with the rules that a schema cannot state and that need no other file."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from syncd.core.definitions.chains.rules import (
    check_contracts,
    check_gate_assertion,
    check_specification,
)
from syncd.core.definitions.commands.rules import check_command, check_open_command
from syncd.core.definitions.conditions.rules import check_condition
from syncd.core.definitions.constants import GATE_ASSERTION_ROUTES, SUITE_ASSERTION_ROUTES
from syncd.core.definitions.documents import Document, select, select_text
from syncd.core.definitions.names import check_unique
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.paths.rules import check_report_default, check_steps
from syncd.core.definitions.patterns import check_globs
from syncd.core.definitions.pitfalls import check_accidental_comments, respell_text_defaults
from syncd.core.definitions.read import read_document, read_value
from syncd.core.definitions.scope_rules import check_scopes
from syncd.core.definitions.suites.finish import read_shared
from syncd.core.definitions.suites.finished_rules import check_shared, check_written_cases
from syncd.core.definitions.suites.rules import check_suite
from syncd.core.definitions.triggers.rules import check_helper_run, check_trigger
from syncd.core.definitions.unfilled import check_foreign_placeholders, check_subject_command
from syncd.core.formats.pointers import KeyPath, Pointer
from syncd.core.formats.problems import Problem, Unreadable

CONDITION_ROUTES = {
    "directive": ("available_when", "requires_state", "interactions.*.when", "trigger.when"),
    "path": ("applies_when", "invariant", "steps.*.waits_for", "steps.*.branches.*.when"),
}
_INPUT_ROUTES = {
    f"{assertion}.{inputs}": "input"
    for assertion in (*GATE_ASSERTION_ROUTES, *SUITE_ASSERTION_ROUTES)
    for inputs in ("inputs.*", "not.inputs.*")
}
# Where each kind of definition names something, and the kind of what it names.
REFERENCE_ROUTES = {
    "directive": {
        "parent": "directive",
        "interactions.*.directive": "directive",
        "helpers.*": "helper",
        "helpers.*.name": "helper",
        "trigger.poll": "helper",
        "trigger.type": "trigger",
        "instructions_file": "file",
        "skill": "skill",
        "applies_to.*": "glob",
    },
    "path": {
        "escalate_to": "directive",
        "steps.*": "directive",
        "steps.*.directive": "directive",
        "steps.*.path": "path",
        "steps.*.edits.*.like": "directive",
        "steps.*.edits.*.except": "directive",
        "specification": "directive",
        "contracts.*.directive": "directive",
        "contracts.*.chain": "path",
        "contracts.*.path": "path",
        "steps.*.agent": "agent",
        "contracts.*.agent": "agent",
    },
    "helper": {"run.http.service": "service"},
    "suite": {
        "directives.*": "directive",
        "subject.path": "path",
        "subject.model": "model",
        "subject.agent": "agent",
        "judge": "model",
        "cases_file": "cases",
        "cases_file.*": "cases",
        "inputs.*": "input",
        "cases.*.files.*": "input",
    },
}


class _Faults:
    """Where a document breaks its schema. The other rules keep quiet there."""

    def __init__(self, problems: list[Problem]) -> None:
        self._pointers = [tuple(problem.pointer) for problem in problems if problem.pointer]

    def is_at(self, pointer: Pointer) -> bool:
        return pointer in self._pointers

    def is_on_child(self, pointer: Pointer) -> bool:
        return any(fault[:-1] == tuple(pointer) for fault in self._pointers)

    def is_sound(self, pointer: KeyPath) -> bool:
        """Return whether a value and everything inside it fit the schema."""
        if not self._pointers:
            return True
        return not any(fault[: len(pointer)] == pointer for fault in self._pointers)


def parse_definition(kind: str, content: bytes) -> tuple[Summary, Any]:
    """Return a file's problems and references, and its document, or None if it has none."""
    return _examine(kind, content, *read_document(kind, content))


def parse_definitions(files: Sequence[tuple[str, bytes]]) -> list[tuple[Summary, Any]]:
    """Parse several files, each given by its kind and content.

    That is a sixth quicker than one by one, as the code of each stage stays in the CPU's cache.
    """
    read = [(kind, content, *read_document(kind, content)) for kind, content in files]
    return [
        _examine(kind, content, document, problems) for kind, content, document, problems in read
    ]


def reread_definition(kind: str, content: bytes) -> Any:
    """Return only the document that `parse_definition` would, for a file whose summary is known."""
    try:
        document, _ = read_value(kind, content)
    except Unreadable:
        return None
    if not isinstance(document, dict):
        return None
    respell_text_defaults(document, content)
    return document


def _examine(
    kind: str, content: bytes, document: Any, problems: list[Problem]
) -> tuple[Summary, Any]:
    if not isinstance(document, dict):
        return Summary(problems, []), None
    respell_text_defaults(document, content)
    problems += check_accidental_comments(content)

    faults = _Faults(problems)
    for route in CONDITION_ROUTES.get(kind, ()):
        for pointer, condition in select(document, route):
            if faults.is_sound(pointer):
                problems += check_condition(condition, pointer)
    problems += _RULES[kind](document, faults)
    for route in GATE_ASSERTION_ROUTES:
        for pointer, assertion in select(document, route):
            if faults.is_sound(pointer):
                problems += check_gate_assertion(assertion, pointer)
                problems += _check_gate_values(assertion, pointer)
    return Summary(problems, _list_references(kind, document, faults)), document


def _check_gate_values(assertion: Any, pointer: KeyPath) -> Iterator[Problem]:
    yield from check_foreign_placeholders(assertion, pointer)
    for route in ("command", "not.command"):
        for inner, command in select(assertion, route, pointer):
            yield from check_open_command(command, inner)


@cache
def _list_reference_routes(kind: str) -> list[tuple[str, str, str]]:
    """List each route after its first key, which most documents lack, and before its target."""
    routes = REFERENCE_ROUTES[kind] | _INPUT_ROUTES
    return [(route.partition(".")[0], route, target) for route, target in routes.items()]


def _list_references(kind: str, document: Document, faults: _Faults) -> list[Reference]:
    return [
        Reference(target_kind, name, pointer)
        for first_key, route, target_kind in _list_reference_routes(kind)
        if first_key in document
        for pointer, name in select_text(document, route)
        if faults.is_sound(pointer)
    ]


def _check_directive(directive: Document, faults: _Faults) -> Iterator[Problem]:
    yield from check_specification(directive)
    if "edits" in directive:
        yield from check_scopes(directive, "edits")
    if "applies_to" in directive:
        yield from check_globs(directive, "applies_to")
    if "trigger" in directive:
        for pointer, mapping in select(directive, "helpers.*.parameters_mapping"):
            yield from check_foreign_placeholders(mapping, pointer)
    if "trigger" in directive and faults.is_sound(("trigger",)):
        yield from check_trigger(directive)
    reports = directive.get("reports_state")
    if isinstance(reports, dict):
        for key, report in reports.items():
            if faults.is_sound(("reports_state", key)):
                yield from check_report_default(key, report)


def _check_path(path: Document, faults: _Faults) -> Iterator[Problem]:
    for problem in check_steps(path):
        if not faults.is_at(problem.pointer):
            yield problem
    yield from check_contracts(path)
    yield from check_scopes(path, "steps.*.edits")


def _check_helper(helper: Document, faults: _Faults) -> Iterator[Problem]:
    parameters = select_text(helper, "parameters.*.name")
    yield from check_unique(parameters, "parameter", "rename one of them")
    if faults.is_sound(("parameters",)):
        yield from check_helper_run(helper)
    yield from check_foreign_placeholders(helper.get("run"), ("run",))
    names = {name for _, name in parameters}
    for pointer, command in select(helper, "run.command"):
        for problem in check_command(command, pointer, names.__contains__):
            if problem.pointer[-1] != 0:  # A parameter as the program is an error already.
                yield problem


def _check_suite(suite: Document, faults: _Faults) -> Iterator[Problem]:
    has_walk = bool(select(suite, "subject.path"))
    shared = read_shared(suite)
    problems = [*check_suite(suite), *check_shared(shared, has_walk=has_walk)]
    if isinstance(suite.get("cases"), list):
        for problem in check_written_cases(suite["cases"], shared, has_walk=has_walk):
            problems.append(problem._replace(pointer=("cases", *problem.pointer)))
    for problem in problems:
        # A key that seems to be missing is more likely the unknown one that is there.
        if not faults.is_at(problem.pointer) and not faults.is_on_child(problem.pointer):
            yield problem
    yield from check_subject_command(suite)


_RULES: dict[str, Callable[[Document, _Faults], Iterator[Problem]]] = {
    "directive": _check_directive,
    "path": _check_path,
    "helper": _check_helper,
    "suite": _check_suite,
}
