"""Assertions as values: their kinds, their descriptions and their hashes."""

import json
import shlex
from typing import Any

from syncd.base.canonical import canonical, digest
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.suites.tool_tests import read_tool_test

Assertion = dict[str, Any]

WALK_KINDS = ("visits", "ends", "state")  # These test the walk of a path.
FOLDER_KINDS = ("command", "file_exists")  # These test the folder that a run leaves behind.
# These test what an agent did on the way to its output.
AGENT_KINDS = (
    "tool_used",
    "tool_order",
    "skill_used",
    "changes_only",
    "follows",
    "max_cost",
    "max_steps",
)
# Nobody writes this assertion. It stands for the key of a case that has the same name.
TRIGGER_KIND = "should_trigger"
KINDS = (
    "equals",
    "contains",
    "icontains",
    "regex",
    "json_schema",
    "max_duration_ms",
    "max_tokens",
    "judge",
    "not",
    *FOLDER_KINDS,
    *WALK_KINDS,
    *AGENT_KINDS,
)
ASSERTION_KEYS = frozenset((*KINDS, "description", "exit_code", "inputs", "timeout", "critical"))


def expand_assertion(written: str | Assertion) -> Assertion:
    """Spell out the short form, in which a bare sentence is for the judge."""
    if isinstance(written, str):
        return {"judge": written.strip()}
    if "not" in written:
        return written | {"not": expand_assertion(written["not"])}
    return written


def list_assertions(case: Document) -> list[Assertion]:
    """List a case's assertions, expanded. One that has none is held against its expected output."""
    if case.get("assertions"):
        return [expand_assertion(written) for written in case["assertions"]]
    expected = case.get("expected_output", "").strip()
    return [{"judge": word_expectation(expected)}] if expected else []


def word_expectation(expected: str) -> str:
    return f"The output agrees with this description: {expected.strip()}"


def get_assertion_kind(assertion: Assertion) -> str:
    return next(kind for kind in (*KINDS, TRIGGER_KIND) if kind in assertion)


def strip_negations(assertion: Assertion) -> Assertion:
    """Return what is tested, under any `not`."""
    return strip_negations(assertion["not"]) if "not" in assertion else assertion


def is_critical(assertion: Assertion) -> bool:
    """Return whether an assertion is marked `critical`, outside a `not` or inside it."""
    if assertion.get("critical"):
        return True
    return "not" in assertion and is_critical(assertion["not"])


def describe_assertion(assertion: Assertion) -> str:
    kind = get_assertion_kind(assertion)
    value = assertion[kind]
    if "description" in assertion or kind == "judge":
        return str(assertion.get("description", value))
    if kind == "not":
        return f"not: {describe_assertion(value)}"
    if kind == "command":
        return f"`{shlex.join(value)}` exits with {assertion.get('exit_code', 0)}"
    if kind == "visits":
        return "visits " + ", ".join(value)
    if kind == "state":
        # A query through the daemon does without conditions.
        from syncd.core.definitions.conditions.parse_map import parse_condition

        return f"state has {parse_condition(value)}"
    if kind == TRIGGER_KIND:
        return "should trigger the skill" if value else "should not trigger the skill"
    if kind == "tool_used":
        return f"tool_used {read_tool_test(value).describe()}"
    if kind == "tool_order":
        return "tool_order " + ", ".join(read_tool_test(tool).describe() for tool in value)
    if kind in ("ends", "regex", "skill_used", "follows"):
        return f"{kind} {value}"
    return f"{kind} {json.dumps(value, ensure_ascii=False)}"


def hash_assertion(assertion: Assertion) -> str:
    """Hash what an assertion tests, without the keys that only say how to run or report it."""
    test = omit_keys(assertion, "description", "inputs", "timeout", "critical")
    if "not" in test:
        test["not"] = hash_assertion(test["not"])
    if test.get("exit_code") == 0:
        del test["exit_code"]
    return _hash(test)


def hash_case(case: Document) -> str:
    """Hash what a case asks and asserts. Its runs can be compared while this stays the same."""
    assertions = sorted(map(hash_assertion, list_assertions(case)))
    return _hash([_list_inputs(case), assertions])


def hash_question(case: Document) -> str:
    """Hash what a case asks, by which it is known after its id and its assertions change."""
    return _hash(_list_inputs(case))


def _list_inputs(case: Document) -> list[Any]:
    prompt = (case.get("prompt") or "").strip()
    values = [case.get(key) or {} for key in ("state", "reports", "approvals")]
    return [prompt, *values, *case.get("turns", ())]


def _hash(value: object) -> str:
    return digest(canonical(value))[:16]
