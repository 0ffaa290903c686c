"""One assertion, in any tool's dialect, as syncd's. What has no exact equal is left to the judge, with a warning."""

import json
from collections.abc import Callable
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.core.definitions.suites.assertions import KINDS, Assertion
from syncd.core.definitions.suites.cases.test_aliases import PlainTest, assertions_for, plain_test
from syncd.core.formats.csv import as_key
from syncd.core.formats.problems import Problem

Report = Callable[[Problem], None]

_OWN = {*KINDS, "description", "exit_code", "timeout"}
_WORDS = (
    "text",
    "assertion",
    "expectation",
    "criterion",
    "criteria",
    "statement",
    "check",
    "rubric",
    "description",
)
_TYPES = ("type", "kind", "check_type", "assertion_type", "operator", "method")
_OPERANDS = (
    *(
        "pattern",
        "patterns",
        "regex",
        "value",
        "values",
        "expected",
        "terms",
        "keywords",
        "substring",
        "needle",
    ),
    *("schema", "threshold"),
)
# These say nothing about what passes.
_LABELS = (
    *(
        "id",
        "name",
        "label",
        "weight",
        "points",
        "severity",
        "priority",
        "critical",
        "required",
        "category",
        "tags",
    ),
    *(
        "note",
        "notes",
        "reason",
        "rationale",
        "comment",
        "message",
        "metric",
        "dimension",
        "passed",
        "evidence",
    ),
)
_JUDGED = {"llm", "judge", "rubric", "model", "semantic", "qualitative", "manual", "human"}
_DENIED = ("must_not", "should_not", "forbidden")
_HINT = "write a sentence for the judge, or a test such as contains, regex or command"


def denied(sentence: str) -> str:
    return f"The response must not: {sentence}"


def is_own(written: object) -> bool:
    return (
        isinstance(written, dict) and written.keys() <= _OWN and bool(written.keys() & set(KINDS))
    )


def named_sentences(written: dict[str, Any]) -> list[str]:
    """Those of a rubric such as {"tone": "Is kind", "length": "Is short"}. Empty for any other map."""
    known = {*_OWN, *_WORDS, *_TYPES, *_OPERANDS, *_LABELS}
    if any(
        as_key(key) in known or plain_test(key) or not isinstance(text, str)
        for key, text in written.items()
    ):
        return []
    return [f"{key}: {text}" for key, text in written.items()]


def read_assertion(written: Any, report: Report) -> list[Any]:
    """What is neither text nor a map is returned as it is, for the schema to refuse."""
    if not isinstance(written, dict):
        return [written.strip() if isinstance(written, str) else written]
    if is_own(written) and not any(
        isinstance(written.get(key), list) for key in ("contains", "icontains", "regex")
    ):
        return [written]
    fields = {as_key(key): value for key, value in written.items() if value not in (None, "", [])}
    name = fields.get("name")
    fields = {key: value for key, value in fields.items() if key not in _LABELS}
    if is_own(fields) and fields.keys() & {"command", "not", "judge", "visits", "ends", "state"}:
        return [fields]
    if (
        isinstance(fields.get("check"), str)
        and plain_test(fields["check"])
        and "type" not in fields
    ):
        fields["type"] = fields.pop("check")
    kind = next((str(fields.pop(key)) for key in _TYPES if key in fields), "")
    words = {key: fields.pop(key).strip() for key in _WORDS if isinstance(fields.get(key), str)}
    if plain := _plain(kind, dict(fields)):
        title = next(iter(words.values()), name if isinstance(name, str) else None)
        return [
            _titled(one, title, number if len(plain) > 1 else 0)
            for number, one in enumerate(plain, 1)
        ]
    if _JUDGED & set(as_key(kind).split("_")) and not as_key(kind).startswith("not_"):
        words |= {
            key: fields.pop(key)
            for key in ("value", "prompt", "question")
            if isinstance(fields.get(key), str)
        }
    if fields.get("expected") is True:
        del fields["expected"]
    if not words and not fields and isinstance(name, str):
        words = {"name": name}
    sentence = " — ".join(dict.fromkeys(words.values()))
    if sentence and not fields and not plain_test(kind) and not as_key(kind).startswith("not_"):
        return [denied(sentence) if as_key(kind) in _DENIED else sentence]
    rest = json.dumps(({"type": kind} if kind else {}) | fields, ensure_ascii=False)
    if not sentence:
        report(Problem(Code.SCHEMA, f"this assertion cannot be read: {clipped(rest, 120)}", _HINT))
        return []
    message = f"syncd has no test that is exactly {clipped(rest, 120)}, so the judge decides it"
    report(Problem(Code.LIKELY_MISTAKE, message, _HINT, severity="warning"))
    return [f"{sentence} {rest}"]


def _plain(kind: str, fields: dict[str, Any]) -> list[Assertion] | None:
    """None unless every field is understood, since one that is not may change what passes."""
    key = next((key for key in fields if plain_test(key)), None)
    test = plain_test(kind or key or "")
    if test is None:
        return None
    if kind:
        operands = (*_OPERANDS, "path", "file") if test.kind == "file_exists" else _OPERANDS
        key = next(
            (key for key in operands if key in fields and not isinstance(fields[key], bool)), ""
        )
    if key in ("pattern", "patterns", "regex") and test.kind in ("contains", "icontains"):
        # Tools differ on whether this is a regular expression, which matters only if it looks like one.
        if key != "regex" and set(str(fields[key])) & set("\\|*+?^$({"):
            return None
        test = (
            test._replace(kind="regex", ignores_case=test.kind == "icontains")
            if key == "regex"
            else test
        )
    operand = fields.pop(key or "", None)
    if not kind and test.kind == "json_schema" and operand is False:
        return None
    test = _modified(test, fields)
    return None if fields else assertions_for(test, operand)


def _modified(test: PlainTest, fields: dict[str, Any]) -> PlainTest:
    """Takes the fields that it understands out."""

    def says(value: bool, *keys: str) -> bool:
        return value in [fields.pop(key) for key in keys if isinstance(fields.get(key), bool)]

    if says(True, "ignore_case", "case_insensitive") | says(False, "case_sensitive"):
        test = test._replace(ignores_case=True)
    if fields.get("flags") == "i":
        test = test._replace(ignores_case=bool(fields.pop("flags")))
    if says(True, "negate", "negated", "invert") | says(False, "expected", "should_match"):
        test = test._replace(is_denied=not test.is_denied)
    if fields.get("target") in ("output", "response", "stdout"):
        del fields["target"]
    return test


def _titled(assertion: Assertion, title: str | None, number: int) -> Assertion:
    return (
        assertion | {"description": f"{title} ({number})" if number else title}
        if title
        else assertion
    )
