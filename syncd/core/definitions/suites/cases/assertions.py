"""Turns one assertion, in any tool's dialect, into syncd's.

What has no exact equal is left to the judge, with a warning.
"""

import json
from collections.abc import Callable
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.core.definitions.documents import omit_keys
from syncd.core.definitions.suites.assertions import AGENT_KINDS, ASSERTION_KEYS, KINDS, Assertion
from syncd.core.definitions.suites.cases import aliases
from syncd.core.definitions.suites.cases.plain_tests import (
    PlainTest,
    build_assertions,
    parse_test_name,
)
from syncd.core.formats.csv import normalize_key
from syncd.core.formats.problems import Problem

Fields = dict[str, Any]  # What is not yet understood of an assertion, under normalized keys.
Report = Callable[[Problem], None]

_KNOWN_KEYS = ASSERTION_KEYS.union(
    aliases.SENTENCES, aliases.TYPES, aliases.OPERANDS, aliases.LABELS
)
_KINDS_WITHOUT_ALIASES = {"command", "not", "judge", "visits", "ends", "state", *AGENT_KINDS}
_REGEX_SIGNS = frozenset("\\|*+?^$({")
_HINT = "write a sentence for the judge, or a test such as contains, regex or command"


def read_assertion(written: Any, report: Report) -> list[Any]:
    """Return the assertions that one stands for, and `report` what is doubtful or wrong.

    What is neither text nor a map is returned as it is, for the schema to refuse.
    """
    if isinstance(written, str):
        return [written.strip()]
    if not isinstance(written, dict) or (is_native(written) and not _lists_texts(written)):
        return [written]

    fields = _normalize_fields(written)
    name = fields["name"] if isinstance(fields.get("name"), str) else None
    fields = omit_keys(fields, *aliases.LABELS)
    if is_native(fields) and fields.keys() & _KINDS_WITHOUT_ALIASES:
        return [fields]

    type_name = _pop_type(fields)
    sentences = [text.strip() for text in _pop_texts(fields, aliases.SENTENCES)]
    assertions = _read_plain_test(type_name, dict(fields))
    if assertions:
        return _add_descriptions(assertions, sentences[0] if sentences else name)
    return _read_sentence(type_name, sentences, fields, name, report)


def is_native(written: dict[str, Any]) -> bool:
    """Return whether a map is an assertion in syncd's own dialect."""
    return written.keys() <= ASSERTION_KEYS and not written.keys().isdisjoint(KINDS)


def read_rubric(written: dict[str, Any]) -> list[str]:
    """List the sentences of a map such as {"tone": "Is kind"}. Empty for any other map."""
    for key, value in written.items():
        if normalize_key(key) in _KNOWN_KEYS or parse_test_name(key) or not isinstance(value, str):
            return []
    return [f"{key}: {sentence}" for key, sentence in written.items()]


def negate_assertion(assertion: Any) -> Any:
    if isinstance(assertion, str):
        return f"The response must not: {assertion}"
    return {"not": assertion}


def _normalize_fields(written: dict[str, Any]) -> Fields:
    empty: tuple[Any, ...] = (None, "", [])
    return {normalize_key(key): value for key, value in written.items() if value not in empty}


def _lists_texts(assertion: Assertion) -> bool:
    """Return whether a test has a list where syncd's own takes one text."""
    return any(isinstance(assertion.get(key), list) for key in ("contains", "icontains", "regex"))


def _read_sentence(
    type_name: str, sentences: list[str], fields: Fields, name: str | None, report: Report
) -> list[str]:
    """Read an assertion that is no plain test as one sentence for the judge."""
    type_key = normalize_key(type_name)
    is_negated = type_key.startswith("not_")
    if not is_negated and not aliases.JUDGE_WORDS.isdisjoint(type_key.split("_")):
        sentences += _pop_texts(fields, ("value", "prompt", "question"))
    if fields.get("expected") is True:
        del fields["expected"]
    if name and not sentences and not fields:
        sentences = [name]
    sentence = " — ".join(dict.fromkeys(sentences))

    if not sentence or fields or is_negated or parse_test_name(type_name):
        return _leave_to_judge(sentence, type_name, fields, report)
    if type_key in aliases.PROHIBITION_TYPES:
        return [negate_assertion(sentence)]
    return [sentence]


def _leave_to_judge(sentence: str, type_name: str, fields: Fields, report: Report) -> list[str]:
    """Give the judge a sentence with the fields that were not understood, if there is one."""
    if type_name:
        fields = {"type": type_name} | fields
    rest = json.dumps(fields, ensure_ascii=False)
    if not sentence:
        report(Problem(Code.SCHEMA, f"this assertion cannot be read: {clipped(rest, 120)}", _HINT))
        return []
    message = f"syncd has no test that is exactly {clipped(rest, 120)}, so the judge decides it"
    report(Problem(Code.LIKELY_MISTAKE, message, _HINT, severity="warning"))
    return [f"{sentence} {rest}"]


def _read_plain_test(type_name: str, fields: Fields) -> list[Assertion]:
    """Read a test that is named by its type, or else by the key of its operand.

    Empty unless every field is understood, since one that is not may change what passes.
    """
    test_name = type_name or next((key for key in fields if parse_test_name(key)), "")
    test = parse_test_name(test_name)
    if test is None:
        return []
    operand_key = _find_operand_key(test, fields) if type_name else test_name
    operand = fields.pop(operand_key, None)
    if test.kind in ("contains", "icontains"):
        if operand_key == "regex":
            test = test._replace(kind="regex", ignores_case=test.kind == "icontains")
        elif operand_key in ("pattern", "patterns") and not _REGEX_SIGNS.isdisjoint(str(operand)):
            # Tools differ on whether this is a regular expression, and it looks like one.
            return []
    if not type_name and test.kind == "json_schema" and operand is False:
        return []
    test = _pop_options(test, fields)
    return [] if fields else build_assertions(test, operand)


def _find_operand_key(test: PlainTest, fields: Fields) -> str:
    keys = aliases.OPERANDS
    if test.kind == "file_exists":
        keys += ("path", "file")
    return next((key for key in keys if key in fields and not isinstance(fields[key], bool)), "")


def _pop_options(test: PlainTest, fields: Fields) -> PlainTest:
    """Take out the fields that modify a test, and return the test as they modify it."""
    if _pop_switch(fields, on=("ignore_case", "case_insensitive"), off=("case_sensitive",)):
        test = test._replace(ignores_case=True)
    if fields.get("flags") == "i":
        del fields["flags"]
        test = test._replace(ignores_case=True)
    if _pop_switch(fields, on=("negate", "negated", "invert"), off=("expected", "should_match")):
        test = test._replace(is_negated=not test.is_negated)
    if fields.get("target") in ("output", "response", "stdout"):
        del fields["target"]
    return test


def _pop_switch(fields: Fields, *, on: tuple[str, ...], off: tuple[str, ...]) -> bool:
    """Take out the booleans under some keys. Return whether an `on` is true or an `off` false."""
    values = {key: fields.pop(key) for key in on + off if isinstance(fields.get(key), bool)}
    return any(value if key in on else not value for key, value in values.items())


def _pop_type(fields: Fields) -> str:
    check = fields.get("check")
    if "type" not in fields and isinstance(check, str) and parse_test_name(check):
        return str(fields.pop("check"))
    for key in aliases.TYPES:
        if key in fields:
            return str(fields.pop(key))
    return ""


def _pop_texts(fields: Fields, keys: tuple[str, ...]) -> list[str]:
    return [fields.pop(key) for key in keys if isinstance(fields.get(key), str)]


def _add_descriptions(assertions: list[Assertion], description: str | None) -> list[Assertion]:
    if not description:
        return assertions
    if len(assertions) == 1:
        return [assertions[0] | {"description": description}]
    return [
        assertion | {"description": f"{description} ({number})"}
        for number, assertion in enumerate(assertions, 1)
    ]
