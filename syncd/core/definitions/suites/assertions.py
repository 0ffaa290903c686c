"""Assertions as values: their kind, their words and their identity."""

import json
import shlex
from typing import Any

from syncd.base.canonical import canonical, digest
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.paths.model import Document

Assertion = dict[str, Any]

OF_A_WALK = ("visits", "ends", "state")
OF_A_FOLDER = ("command", "file_exists")
KINDS = (
    *(
        "equals",
        "contains",
        "icontains",
        "regex",
        "json_schema",
        "max_duration_ms",
        "max_tokens",
        "judge",
        "not",
    ),
    *OF_A_FOLDER,
    *OF_A_WALK,
)


def spelt_out(written: str | Assertion) -> Assertion:
    if isinstance(written, str):
        return {"judge": written.strip()}
    return written | {"not": spelt_out(written["not"])} if "not" in written else written


def assertions_of(case: Document) -> list[Assertion]:
    """A case with no assertions is held against its expected output."""
    if not case.get("assertions") and (expected := case.get("expected_output", "").strip()):
        return [{"judge": f"The output agrees with this description: {expected}"}]
    return [spelt_out(written) for written in case.get("assertions", ())]


def kind_of(assertion: Assertion) -> str:
    return next(kind for kind in KINDS if kind in assertion)


def innermost(assertion: Assertion) -> Assertion:
    """What is tested, under any `not`."""
    return innermost(assertion["not"]) if "not" in assertion else assertion


def in_words(assertion: Assertion) -> str:
    kind = kind_of(assertion)
    value = assertion[kind]
    if "description" in assertion or kind == "judge":
        return str(assertion.get("description", value))
    if kind == "not":
        return f"not: {in_words(value)}"
    if kind == "command":
        return f"`{shlex.join(value)}` exits with {assertion.get('exit_code', 0)}"
    if kind == "visits":
        return "visits " + ", ".join(value)
    if kind == "state":
        return f"state has {parse_condition(value)}"
    return f"{kind} {value if kind in ('ends', 'regex') else json.dumps(value, ensure_ascii=False)}"


def identity(assertion: Assertion) -> str:
    """What it tests. Neither its name nor its patience counts."""
    meant = {
        key: value for key, value in assertion.items() if key not in ("description", "timeout")
    }
    if "not" in meant:
        meant["not"] = identity(meant["not"])
    if meant.get("exit_code") == 0:
        del meant["exit_code"]
    return digest(canonical(meant))[:16]


def definition_of(case: Document) -> str:
    """Runs of a case can be compared only while this stays the same."""
    return digest(canonical([_asked(case), sorted(map(identity, assertions_of(case)))]))[:16]


def question_of(case: Document) -> str:
    """While this stays the same, so does the meaning of each assertion."""
    return digest(canonical(_asked(case)))[:16]


def _asked(case: Document) -> list[Any]:
    return [
        (case.get("prompt") or "").strip(),
        *(case.get(key) or {} for key in ("state", "reports", "approvals")),
    ]
