"""Other tools' names for plain tests, such as `not_contains` and `matchesRegex`, and what they are in syncd."""

import re
from typing import Any, NamedTuple

from syncd.core.definitions.suites.assertions import Assertion
from syncd.core.formats.csv import as_key

_NAMES = {
    "contains": "contains contain includes include substring keyword keywords contains_text contains_string",
    "icontains": "icontains contains_ci contains_ignore_case",
    "regex": "regex regexp pattern patterns match matches contains_pattern contains_regex matches_regex "
    "matches_pattern regex_match pattern_match",
    "equals": "equals equal exact exact_match",
    "starts_with": "starts_with start_with startswith",
    "ends_with": "ends_with end_with endswith",
    "json_schema": "json_schema is_json valid_json json_valid",
    "file_exists": "file_exists file_created",
    "max_duration_ms": "max_duration_ms latency",
    "max_tokens": "max_tokens",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_FILLERS = (
    "output",
    "response",
    "must",
    "should",
    "does",
    "expected",
    "expect",
    "required",
    "all",
    "of",
)
_DENIALS = ("not", "no", "none", "never", "absent", "forbidden")
_OF_TEXT = ("contains", "icontains", "regex", "equals", "starts_with", "ends_with")


class PlainTest(NamedTuple):
    kind: str
    is_denied: bool = False
    takes_any: bool = False
    ignores_case: bool = False


def plain_test(name: str) -> PlainTest | None:
    words = re.sub(r"(?:^|(?<=_))excludes?$", "not_contains", as_key(name)).split("_")
    kind = _KINDS.get("_".join(word for word in words if word not in (*_FILLERS, *_DENIALS, "any")))
    is_denied = any(word in _DENIALS for word in words)
    # `not_contains_all` means "not every one" to some tools, and "none" to others.
    return (
        PlainTest(kind, is_denied, "any" in words)
        if kind and not (is_denied and "all" in words)
        else None
    )


def assertions_for(test: PlainTest, operand: Any) -> list[Assertion] | None:
    """One for each value in a list, unless any of them will do. None if the operand does not suit the test."""
    if test.kind == "json_schema":
        made = [{"json_schema": True if operand is None else operand}]
    elif test.kind not in _OF_TEXT:
        made = [
            {test.kind: one}
            for one in (operand if isinstance(operand, list) else [operand])
            if one is not None
        ]
    else:
        values = operand if isinstance(operand, list) else [operand]
        if not values or any(type(value) not in (str, int, float) for value in values):
            return None
        texts = [str(value) for value in values]
        if (test.takes_any or test.kind == "equals") and len(texts) > 1 and not test.is_denied:
            made = [
                {
                    "regex": "|".join(
                        f"(?{'i' * _is_loose(test)}:{_pattern(test.kind, text)})" for text in texts
                    )
                }
            ]
        else:
            made = [_of_text(test, text) for text in texts]
    return [{"not": one} if test.is_denied else one for one in made] or None


def _is_loose(test: PlainTest) -> bool:
    return test.ignores_case or test.kind == "icontains"


def _of_text(test: PlainTest, text: str) -> Assertion:
    if test.kind in ("contains", "icontains"):
        return {"icontains" if _is_loose(test) else "contains": text}
    if test.kind == "equals" and not test.ignores_case:
        return {"equals": text}
    return {"regex": "(?i)" * test.ignores_case + _pattern(test.kind, text)}


def _pattern(kind: str, text: str) -> str:
    start = r"\A\s*" if kind in ("equals", "starts_with") else ""
    end = r"\s*\Z" if kind in ("equals", "ends_with") else ""
    return text if kind == "regex" else start + re.escape(text) + end
