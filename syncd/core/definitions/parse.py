"""Parses one definition, with the rules that a schema cannot state and that need no other file."""

from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.base.cycles import cycles, loops
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions import pitfalls
from syncd.core.definitions.conditions.model import comparisons
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.documents import read_document, select, select_text
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.paths.build import build_report
from syncd.core.definitions.paths.model import END, SECTIONS
from syncd.core.definitions.patterns import file_pattern_problems
from syncd.core.definitions.state import literal
from syncd.core.definitions.suites.rules import assertion_problems, suite_problems
from syncd.core.definitions.triggers.rules import run_problems, trigger_problems
from syncd.core.formats.problems import MOST_PROBLEMS, Pointer, Problem
from syncd.core.formats.text import decode

_Named = list[tuple[tuple[str | int, ...], str]]

MAX_COMPARISONS = 2_000

_MOST_SUGGESTIONS = 50
_CONDITIONS = {
    "directive": ("available_when", "requires_state", "interactions.*.when", "trigger.when"),
    "path": ("applies_when", "invariant", "steps.*.waits_for", "steps.*.branches.*.when"),
}
_REFERENCES = {
    "directive": {
        "parent": "directive",
        "interactions.*.directive": "directive",
        "helpers.*": "helper",
        "helpers.*.name": "helper",
        "trigger.poll": "helper",
        "trigger.type": "trigger",
        "instructions_file": "file",
        "skill": "skill",
    },
    "path": {
        **dict.fromkeys(("escalate_to", "steps.*", "steps.*.directive"), "directive"),
        **dict.fromkeys(("specification", "contracts.*.directive"), "directive"),
        "contracts.*.chain": "path",
    },
    "helper": {"run.http.service": "service"},
    "suite": {
        "directives.*": "directive",
        "subject.path": "path",
        "subject.model": "model",
        "judge": "model",
        "cases_file": "cases",
        "inputs.*": "input",
        "cases.*.files.*": "input",
    },
}


def parse_definition(kind: str, content: bytes) -> tuple[Summary, Any]:
    document, problems = read_document(kind, content)
    if not isinstance(document, dict):
        return Summary(problems, []), None
    text = decode(content)
    pitfalls.respell_text_defaults(document, text)
    problems += pitfalls.cut_short(text)
    faults = [tuple(problem.pointer) for problem in problems if problem.pointer]

    def is_sound(pointer: Pointer) -> bool:
        return not any(fault[: len(pointer)] == pointer for fault in faults)

    for route in _CONDITIONS.get(kind, ()):
        for pointer, written in select(document, route):
            if is_sound(pointer):
                problems += _condition_problems(pointer, written)
    if kind == "path":
        problems += (
            problem for problem in _step_problems(document) if problem.pointer not in faults
        )
        problems += _contract_problems(document)
        for pointer, pattern in select_text(document, "contracts.*.deliverables.*"):
            problems += file_pattern_problems(pattern, pointer)
    elif kind == "suite":
        problems += (
            one
            for one in suite_problems(document)
            if one.pointer not in faults and not _is_typo(one, faults)
        )
    elif kind == "helper":
        problems += _repeats(
            select_text(document, "parameters.*.name"), "parameter", "rename one of them"
        )
        problems += run_problems(document) if is_sound(("parameters",)) else ()
    else:
        problems += _specification_problems(document)
        problems += (
            trigger_problems(document) if "trigger" in document and is_sound(("trigger",)) else ()
        )
        for pointer, reports in select(document, "reports_state"):
            if isinstance(reports, dict):
                problems += _default_problems(
                    {key: one for key, one in reports.items() if is_sound((*pointer, key))}
                )
    for route in (
        "acceptance_criteria",
        "steps.*.acceptance_criteria",
        "contracts.*.acceptance_criteria",
    ):
        for pointer, check in select(document, f"{route}.*.check"):
            problems += _check_problems(check, pointer) if is_sound(pointer) else ()
    references = [
        Reference(target, name, pointer)
        for route, target in _REFERENCES[kind].items()
        for pointer, name in select_text(document, route)
        if is_sound(pointer)
    ]
    return Summary(problems, references), document


def _is_typo(problem: Problem, faults: list[tuple[str | int, ...]]) -> bool:
    """A key that seems to be missing is more likely the unknown one beside it."""
    return any(fault[:-1] == tuple(problem.pointer) for fault in faults)


def _condition_problems(pointer: Pointer, written: object) -> list[Problem]:
    try:
        condition = parse_condition(written)
    except ConditionError as error:
        return [
            Problem(
                Code.SCHEMA,
                error.message,
                error.hint,
                (*pointer, *error.pointer),
                within=error.span,
            )
        ]
    if sum(1 for _ in comparisons(condition)) > MAX_COMPARISONS:
        message = f"the condition has more than {MAX_COMPARISONS:,} comparisons"
        return [
            Problem(Code.TOO_LARGE, message, "to allow many values of one key, use `in`", pointer)
        ]
    return list(pitfalls.compared_with_text(condition, pointer))


def _repeats(named: _Named, noun: str, hint: str) -> Iterator[Problem]:
    seen = set()
    for pointer, name in named:
        if name in seen:
            yield Problem(Code.DUPLICATE_NAME, f"there is already a {noun} `{name}`", hint, pointer)
        seen.add(name)


def _unknown(named: _Named, known: list[str], noun: str) -> Iterator[Problem]:
    names = set(known)
    unknown = [(pointer, name) for pointer, name in named if name not in names]
    for number, (pointer, name) in enumerate(unknown[:MOST_PROBLEMS]):
        otherwise = f"use one of: {some(known)}" if known else f"add that {noun} to this file"
        hint = (
            did_you_mean(name, known[:500], otherwise) if number < _MOST_SUGGESTIONS else otherwise
        )
        yield Problem(
            Code.UNKNOWN_REFERENCE, f"there is no {noun} `{name}` in this file", hint, pointer
        )


def _step_problems(path: dict[str, Any]) -> Iterator[Problem]:
    ids: _Named = []
    for pointer, step in select(path, "steps.*"):
        own = select_text(step, "id") or select_text(step, "directive")
        ids += (
            [(pointer, step)]
            if isinstance(step, str)
            else [((*pointer, *at), name) for at, name in own]
        )
    yield from _repeats(ids, "step", "give one of them an id of its own: {id: ..., directive: ...}")
    for pointer, name in ids:
        if name == END:
            hint = "a walk ends after its last step; to end early, write `next_on_success: end`"
            yield Problem(Code.SCHEMA, "`end` is reserved, and cannot be a step", hint, pointer)
    targets = [
        target
        for route in ("next_on_success", "next_on_failure", "branches.*.next")
        for target in select_text(path, f"steps.*.{route}")
    ]
    yield from _unknown(targets, [name for _, name in ids] + [END], "step")


def _contract_problems(chain: dict[str, Any]) -> Iterator[Problem]:
    ids = select_text(chain, "contracts.*.id")
    needed = select_text(chain, "contracts.*.depends_on.*")
    yield from _repeats(ids, "contract", "give each its own id")
    yield from _unknown(needed, [name for _, name in ids], "contract")
    yield from (
        Problem(Code.SCHEMA, "`end` is reserved", "choose another id", at)
        for at, name in ids
        if name == END
    )
    names = {pointer[1]: name for pointer, name in ids}
    needs: dict[str, dict[str, Pointer]] = {name: {} for name in names.values()}
    for pointer, name in needed:
        if pointer[1] in names:
            needs[names[pointer[1]]][name] = pointer
    places = {name: place for place, name in enumerate(needs)}
    for loop in loops({name: list(others) for name, others in needs.items()}):
        first = loop.index(min(loop, key=places.__getitem__))
        told = [*loop[first:], *loop[: first + 1]]
        message = "these contracts wait for each other, so none can start: " + " -> ".join(told)
        yield Problem(
            Code.CYCLE,
            message,
            "each depends on the next; remove one of those",
            needs[told[0]][told[1]],
        )


def _check_problems(check: Any, pointer: Pointer) -> Iterator[Problem]:
    yield from assertion_problems(check, pointer, has_walk=False)
    if any(select(check, "max_tokens")):
        yield Problem(
            Code.SCHEMA,
            "a gate cannot know an agent's tokens",
            "use max_tokens in a suite",
            pointer,
        )


def _default_problems(reports: dict[str, Any]) -> Iterator[Problem]:
    for key, written in reports.items():
        report = build_report(written)
        if report.default is not None and not report.accepts(report.default):
            message = (
                f"the default of `{key}` is {literal(report.default)}, which is not {report.wanted}"
            )
            yield Problem(
                Code.SCHEMA,
                message,
                "change the default or the type",
                ("reports_state", key, "default"),
            )


def _specification_problems(directive: dict[str, Any]) -> Iterator[Problem]:
    if directive.keys().isdisjoint(SECTIONS):
        return
    for section in SECTIONS:
        yield from _repeats(
            select_text(directive, f"{section}.*.id"), "row with the id", "give each its own id"
        )
    ids = dict(select_text(directive, "requirements.*.id"))
    parents = select_text(directive, "requirements.*.parent_id")
    users = select_text(directive, "acceptance_criteria.*.requirement_ids.*")
    users += select_text(directive, "external_dependencies.*.required_by.*")
    yield from _unknown(parents + users, list(ids.values()), "requirement")
    children = {
        ids[own]: (at, parent) for at, parent in parents if (own := (*at[:-1], "id")) in ids
    }
    for cycle in cycles({child: parent for child, (_, parent) in children.items()}):
        message = "requirements are their own ancestors: " + " -> ".join([*cycle, cycle[0]])
        yield Problem(
            Code.CYCLE, message, "remove `parent_id` from one of them", children[cycle[0]][0]
        )
