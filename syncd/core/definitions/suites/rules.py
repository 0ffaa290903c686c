"""What is wrong with a suite's cases and assertions, beyond their schema."""

from collections.abc import Iterator, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.documents import select
from syncd.core.definitions.patterns import json_schema_problems, regex_problems
from syncd.core.definitions.suites.assertions import KINDS, OF_A_WALK
from syncd.core.formats.problems import Pointer, Problem

_ONLY_FOR_A_PATH = "give the suite `subject: {path: NAME}`, or remove this"


def is_about_a_path(suite: dict[str, Any]) -> bool:
    return any(select(suite, "subject.path"))


def suite_problems(suite: dict[str, Any]) -> Iterator[Problem]:
    is_path = is_about_a_path(suite)
    if suite.get("baseline") is True and (is_path or not suite.get("directives")):
        hint = (
            "a path has no baseline; remove this"
            if is_path
            else "list the directives under test in `directives`"
        )
        yield Problem(
            Code.SCHEMA,
            "a baseline runs without the directives, and there are none",
            hint,
            ("baseline",),
        )
    if isinstance(suite.get("cases"), list):
        for problem in case_problems(suite["cases"], is_path):
            yield problem._replace(pointer=("cases", *problem.pointer))


def case_problems(cases: Sequence[Any], is_path: bool) -> Iterator[Problem]:
    """Each pointer starts with the case's place in the list. What has the wrong shape is passed over."""
    seen = set()
    for number, case in enumerate(cases):
        if not isinstance(case, dict):
            continue
        if isinstance(name := case.get("id"), str):
            if name in seen:
                yield Problem(
                    Code.DUPLICATE_NAME,
                    f"there is already a case `{name}`",
                    "give each its own id",
                    (number, "id"),
                )
            seen.add(name)
        if not is_path:
            if "prompt" not in case:
                yield Problem(
                    Code.SCHEMA,
                    "a case needs `prompt`",
                    "add `prompt`: what the subject is asked",
                    (number,),
                )
            for key in sorted(case.keys() & {"reports", "approvals"}):
                yield Problem(
                    Code.SCHEMA,
                    f"`{key}` needs a path subject",
                    _ONLY_FOR_A_PATH,
                    (number, key),
                    on_key=True,
                )
        if not case.get("assertions") and not case.get("expected_output"):
            message, hint = (
                "this case asserts nothing, so it gets no pass rate",
                "add `assertions` or `expected_output`",
            )
            yield Problem(Code.LIKELY_MISTAKE, message, hint, (number,), severity="warning")
        for pointer, assertion in select(case, "assertions.*", (number,)):
            yield from assertion_problems(assertion, pointer, is_path)


def assertion_problems(assertion: object, pointer: Pointer, has_walk: bool) -> Iterator[Problem]:
    if not isinstance(assertion, dict) or not assertion.keys() <= {
        *KINDS,
        "description",
        "exit_code",
        "timeout",
    }:
        return
    kinds = [key for key in assertion if key in KINDS]
    if assertion and not kinds:
        yield Problem(
            Code.SCHEMA,
            "this assertion tests nothing",
            "add a test, such as contains or judge",
            pointer,
        )
    for extra in kinds[1:]:
        message = f"an assertion has one test, and this has `{kinds[0]}` already"
        yield Problem(
            Code.SCHEMA,
            message,
            "make this another item of the list",
            (*pointer, extra),
            on_key=True,
        )
    for key in sorted(
        assertion.keys() & {"exit_code", "timeout"} if kinds and "command" not in kinds else ()
    ):
        yield Problem(
            Code.SCHEMA,
            f"`{key}` is for a command",
            "put it beside `command`",
            (*pointer, key),
            on_key=True,
        )
    for kind in kinds:
        value, at = assertion[kind], (*pointer, kind)
        if kind in OF_A_WALK and not has_walk:
            yield Problem(
                Code.SCHEMA, f"`{kind}` needs a path subject", _ONLY_FOR_A_PATH, at, on_key=True
            )
        elif kind == "not":
            yield from assertion_problems(value, at, has_walk)
        elif kind == "regex" and isinstance(value, str):
            yield from regex_problems(value, at)
        elif kind == "json_schema" and isinstance(value, dict):
            yield from json_schema_problems(value, at)
        elif kind == "state":
            try:
                parse_condition(value)
            except ConditionError as error:
                yield Problem(
                    Code.SCHEMA, error.message, error.hint, (*at, *error.pointer), within=error.span
                )
