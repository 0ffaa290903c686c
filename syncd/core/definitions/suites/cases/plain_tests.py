"""Turns other tools' tests that need no judge, such as `not_contains`, into syncd's assertions."""

import re
from typing import Any, NamedTuple

from syncd.core.definitions.suites.assertions import Assertion
from syncd.core.definitions.suites.cases import aliases
from syncd.core.formats.csv import normalize_key

_KINDS_BY_NAME = {name: kind for kind, names in aliases.PLAIN_TESTS.items() for name in names}
_MODIFIERS = frozenset(aliases.FILLER_WORDS + aliases.NEGATING_WORDS)
_TEXT_KINDS = ("contains", "icontains", "regex", "equals", "starts_with", "ends_with")


class PlainTest(NamedTuple):
    kind: str  # A key of aliases.PLAIN_TESTS.
    is_negated: bool = False
    takes_any: bool = False  # One of several values will do.
    ignores_case: bool = False

    @property
    def is_caseless(self) -> bool:
        return self.ignores_case or self.kind == "icontains"


def parse_test_name(name: str) -> PlainTest | None:
    """Return the test that a name such as `matchesRegex` stands for, if any."""
    words = re.sub(r"(?:^|(?<=_))excludes?$", "not_contains", normalize_key(name)).split("_")
    kind = _KINDS_BY_NAME.get("_".join(word for word in words if word not in _MODIFIERS))
    is_negated = any(word in aliases.NEGATING_WORDS for word in words)
    # `not_contains_all` means "not every one" to some tools, and "none" to others.
    if kind is None or (is_negated and "all" in words):
        return None
    return PlainTest(kind, is_negated, takes_any="any" in words)


def build_assertions(test: PlainTest, operand: Any) -> list[Assertion]:
    """Build an assertion for each value of the operand. Empty if that does not suit the test."""
    values = operand if isinstance(operand, list) else [operand]
    if test.kind == "json_schema":
        assertions = [{"json_schema": True if operand is None else operand}]
    elif test.kind in _TEXT_KINDS:
        assertions = _build_text_assertions(test, values)
    else:
        assertions = [{test.kind: value} for value in values if value is not None]
    if test.is_negated:
        return [{"not": assertion} for assertion in assertions]
    return assertions


def _build_text_assertions(test: PlainTest, values: list[Any]) -> list[Assertion]:
    if any(type(value) not in (str, int, float) for value in values):
        return []
    texts = [str(value) for value in values]
    takes_any = test.takes_any or test.kind == "equals"
    if takes_any and len(texts) > 1 and not test.is_negated:
        flags = "i" if test.is_caseless else ""
        choices = (f"(?{flags}:{_build_pattern(test.kind, text)})" for text in texts)
        return [{"regex": "|".join(choices)}]
    return [_build_text_assertion(test, text) for text in texts]


def _build_text_assertion(test: PlainTest, text: str) -> Assertion:
    if test.kind in ("contains", "icontains"):
        return {"icontains" if test.is_caseless else "contains": text}
    if test.kind == "equals" and not test.ignores_case:
        return {"equals": text}
    flags = "(?i)" if test.ignores_case else ""
    return {"regex": flags + _build_pattern(test.kind, text)}


def _build_pattern(kind: str, text: str) -> str:
    if kind == "regex":
        return text
    start = r"\A\s*" if kind in ("equals", "starts_with") else ""
    end = r"\s*\Z" if kind in ("equals", "ends_with") else ""
    return start + re.escape(text) + end
