"""What is wrong with an assertion about what an agent did, beyond its schema."""

from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.documents import select
from syncd.core.definitions.patterns import check_file_pattern, check_regex
from syncd.core.definitions.suites.assertions import AGENT_KINDS
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem

_INSTEAD_AT_A_GATE = {
    "changes_only": "list the files under the step's `edits`",
    "follows": "name the path under `require` in .syncd.yaml",
}


def check_agent_test(
    kind: str, value: Any, pointer: Pointer, *, has_walk: bool
) -> Iterator[Problem]:
    if has_walk:
        message = f"`{kind}` tests what an agent did, and a path subject has no agent"
        hint = "give the suite `subject: {agent: NAME}`, or test the walk with `visits` or `ends`"
        yield Problem(Code.SCHEMA, message, hint, pointer, on_key=True)
    elif kind == "tool_used":
        yield from _check_tool(value, pointer)
    elif kind == "tool_order":
        for inner, tool in select(value, "*", tuple(pointer)):
            yield from _check_tool(tool, inner)
    elif kind == "changes_only":
        for inner, pattern in select(value, "*", tuple(pointer)):
            if isinstance(pattern, str):
                yield from check_file_pattern(pattern, inner)


def refuse_agent_tests(assertion: Any, pointer: Pointer) -> Iterator[Problem]:
    """Refuse them as the `check` of a criterion, since a gate sees only the deliverables."""
    if not isinstance(assertion, dict):
        return
    yield from refuse_agent_tests(assertion.get("not"), (*pointer, "not"))
    for kind in AGENT_KINDS:
        if kind in assertion:
            message = f"a gate sees the deliverables and not how they were made, so not `{kind}`"
            hint = _INSTEAD_AT_A_GATE.get(kind, f"use {kind} in a suite")
            yield Problem(Code.SCHEMA, message, hint, (*pointer, kind), on_key=True)


def _check_tool(tool: Any, pointer: Pointer) -> Iterator[Problem]:
    if not isinstance(tool, dict):
        return
    if isinstance(tool.get("matching"), str):
        for problem in check_regex(tool["matching"], (*pointer, "matching")):
            # Unlike `regex`, it has no form for plain text.
            yield problem._replace(hint=problem.hint.replace("use `contains`", "escape it with \\"))
    least = tool.get("min")
    most = tool.get("max")
    if isinstance(least, int | float) and isinstance(most, int | float) and least > most:
        message = f"`min` is {least} and `max` is {most}, so this can never hold"
        yield Problem(Code.SCHEMA, message, "lower `min`, or raise `max`", (*pointer, "min"))
    if least == 0 and "max" not in tool:
        message = "with `min: 0` and no `max`, this always holds"
        hint = "add `max`; `max: 0` means that it is never called"
        yield Problem(Code.SCHEMA, message, hint, (*pointer, "min"))
