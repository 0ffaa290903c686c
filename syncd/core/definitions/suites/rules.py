"""What is wrong with a suite's cases and assertions, beyond their schema."""

from collections.abc import Iterator, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.conditions.rules import describe_condition_error
from syncd.core.definitions.documents import Document, select, select_text
from syncd.core.definitions.patterns import check_file_pattern, check_json_schema, check_regex
from syncd.core.definitions.suites.agent_rules import check_agent_test
from syncd.core.definitions.suites.assertions import (
    AGENT_KINDS,
    ASSERTION_KEYS,
    KINDS,
    TRIGGER_KIND,
    WALK_KINDS,
    Assertion,
)
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem


def check_suite(suite: Document) -> Iterator[Problem]:
    has_walk = bool(select(suite, "subject.path"))
    if suite.get("baseline") is True and (has_walk or not suite.get("directives")):
        message = "a baseline runs without the directives, and there are none"
        if has_walk:
            hint = "a path has no baseline; remove this"
        else:
            hint = "list the directives under test in `directives`"
        yield Problem(Code.SCHEMA, message, hint, ("baseline",))
    for pointer, pattern in select_text(suite, "subject.clutter.*"):
        yield from check_file_pattern(pattern, pointer)


def check_cases(cases: Sequence[Any], *, has_walk: bool) -> Iterator[Problem]:
    """Check cases, whose subject is a path if `has_walk`. What has the wrong shape is passed over.

    Each pointer starts with the case's index in the list.
    """
    seen_ids = set()
    for index, case in enumerate(cases):
        if not isinstance(case, dict):
            continue
        case_id = case.get("id")
        if isinstance(case_id, str):
            if case_id in seen_ids:
                message = f"there is already a case `{case_id}`"
                yield Problem(Code.DUPLICATE_NAME, message, "give each its own id", (index, "id"))
            seen_ids.add(case_id)
        yield from _check_case(case, index, has_walk=has_walk)


def check_assertion(assertion: object, pointer: Pointer, *, has_walk: bool) -> Iterator[Problem]:
    """Check an assertion, unless it has unknown keys, which the schema reports."""
    if not isinstance(assertion, dict) or not assertion.keys() <= ASSERTION_KEYS:
        return
    kinds = [key for key in assertion if key in KINDS]
    if kinds:
        yield from _check_keys(assertion, kinds, pointer)
    elif assertion:
        hint = "add a test, such as contains or judge"
        yield Problem(Code.SCHEMA, "this assertion tests nothing", hint, pointer)
    for kind in kinds:
        yield from _check_operand(kind, assertion[kind], (*pointer, kind), has_walk=has_walk)


def _check_case(case: Document, index: int, *, has_walk: bool) -> Iterator[Problem]:
    if has_walk and "turns" in case:
        message = "a path holds no conversation"
        yield Problem(Code.SCHEMA, message, "remove `turns`", (index, "turns"), on_key=True)
    if not has_walk:
        if "prompt" not in case:
            hint = "add `prompt`: what the subject is asked"
            yield Problem(Code.SCHEMA, "a case needs `prompt`", hint, (index,))
        for key in ("approvals", "reports"):
            if key in case:
                yield _ask_for_path_subject(key, (index, key))
    if not case.get("assertions") and not case.get("expected_output") and TRIGGER_KIND not in case:
        message = "this case asserts nothing, so it gets no pass rate"
        hint = "add `assertions` or `expected_output`"
        yield Problem(Code.LIKELY_MISTAKE, message, hint, (index,), severity="warning")
    for pointer, assertion in select(case, "assertions.*", (index,)):
        yield from check_assertion(assertion, pointer, has_walk=has_walk)


def _check_keys(assertion: Assertion, kinds: list[str], pointer: Pointer) -> Iterator[Problem]:
    for extra in kinds[1:]:
        message = f"an assertion has one test, and this has `{kinds[0]}` already"
        hint = "make this another item of the list"
        yield Problem(Code.SCHEMA, message, hint, (*pointer, extra), on_key=True)
    for key in ("exit_code", "inputs", "timeout"):
        if key in assertion and "command" not in assertion:
            message = f"`{key}` is for a command"
            hint = "put it beside `command`"
            yield Problem(Code.SCHEMA, message, hint, (*pointer, key), on_key=True)


def _check_operand(kind: str, value: Any, pointer: Pointer, *, has_walk: bool) -> Iterator[Problem]:
    if kind in WALK_KINDS and not has_walk:
        yield _ask_for_path_subject(kind, pointer)
    elif kind in AGENT_KINDS:
        yield from check_agent_test(kind, value, pointer, has_walk=has_walk)
    elif kind == "not":
        yield from check_assertion(value, pointer, has_walk=has_walk)
    elif kind == "regex" and isinstance(value, str):
        yield from check_regex(value, pointer)
    elif kind == "json_schema" and isinstance(value, dict):
        yield from check_json_schema(value, pointer)
    elif kind == "state":
        try:
            parse_condition(value)
        except ConditionError as error:
            yield describe_condition_error(error, pointer)


def _ask_for_path_subject(key: str, pointer: Pointer) -> Problem:
    hint = "give the suite `subject: {path: NAME}`, or remove this"
    return Problem(Code.SCHEMA, f"`{key}` needs a path subject", hint, pointer, on_key=True)
