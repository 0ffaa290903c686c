"""The fields in a file of cases that have no effect, each with the reason.

A field is taken to matter unless it is known to be a label, so that a new dialect cannot lose a
test in silence.
"""

import re
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.wording import clipped, counted
from syncd.core.definitions.suites.cases import aliases
from syncd.core.definitions.suites.cases.plain_tests import parse_test_name
from syncd.core.formats.csv import normalize_key
from syncd.core.formats.problems import MAX_PROBLEMS, Place, Problem

ABOUT_TRIGGERS = "a trigger case is a prompt with `should_trigger`, which is true or false"

_NOT_TESTED = "it is kept as metadata, and is neither sent nor tested"
_NOT_IN_A_CASE = "it lies outside the cases, so it is neither sent nor tested"
_NO_WEIGHTS = "all assertions count the same"
_A_LABEL = "it is a label, which has no effect"

# Other tools mean different things by these.
_TRIGGER_KEY = re.compile(r"expected_(?:skill|script|reference)s?|(?:\w+_)?trigger(?:s|ing|_\w+)?")
_OWN_KEY = re.compile(r"[_$#]|(?:meta|metadata|x)[-_. ]", re.IGNORECASE)
_LONGEST_FIELD = 80


class UnreadField(NamedTuple):
    field: str
    line: int
    reason: str
    hint: str | None = None  # None for a label, which deserves no warning.


class UnreadFields:
    """Collects the unread fields of one file. Each is listed once, at its first line."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], UnreadField] = {}

    def list_fields(self) -> list[UnreadField]:
        return list(self._found.values())

    def list_warnings(self) -> list[Problem]:
        warnings = []
        for field, line, reason, hint in self._found.values():
            if hint:
                message = f"`{field}` is not read: {reason}"
                place = Place(line)
                warnings.append(
                    Problem(Code.NOT_READ, message, hint, place=place, severity="warning")
                )
        return warnings[:MAX_PROBLEMS]

    def add_case_key(self, key: str, line: int) -> None:
        """Note a key that a case keeps in its `metadata`, which is all that a label asks for."""
        if ("case", key) in self._found or _is_label(key):
            return
        if is_about_triggers(key):
            reason = ABOUT_TRIGGERS
            hint = "use that or a `skill_used` assertion, or put this in `metadata`"
        else:
            reason = _NOT_TESTED
            hint = f"{_suggest_test(key)} if it should count, and put it in `metadata` if not"
        self._add("case", UnreadField(key, line, reason, hint))

    def add_assertion_labels(self, assertion: dict[str, Any], line: int) -> None:
        """Note the keys that reading an assertion drops."""
        for written_key, value in assertion.items():
            key = normalize_key(written_key)
            if key not in aliases.LABELS or key in ("name", "critical"):
                continue
            field = f"assertions.{written_key}"
            if key in ("weight", "points") or (key == "required" and value is False):
                hint = "remove it; `critical` marks an assertion that must never fail"
                self._add("weight", UnreadField(field, line, _NO_WEIGHTS, hint))
            else:
                self._add("label", UnreadField(field, line, _A_LABEL))

    def add_file_key(self, keys: tuple[str, ...], value: Any, line: int) -> None:
        """Note a value that lies beside the file's list of cases."""
        field = ".".join(keys)
        if any(map(is_about_triggers, keys)) or _lists_trigger_cases(value):
            count = _count_items(value)
            if count:
                field += f" ({counted(count, 'case')})"
            hint = "list the prompts under `should_trigger` and `should_not_trigger`"
            self._add("file", UnreadField(field, line, ABOUT_TRIGGERS, hint))
        elif _is_label(keys[-1]):
            if normalize_key(keys[-1]) not in aliases.SKILL_NAMES:
                self._add("file", UnreadField(field, line, _A_LABEL))
        else:
            hint = "move it into the cases if it should count, and under `metadata` if not"
            self._add("file", UnreadField(field, line, _NOT_IN_A_CASE, hint))

    def _add(self, level: str, unread: UnreadField) -> None:
        short = unread._replace(field=clipped(unread.field, _LONGEST_FIELD))
        self._found.setdefault((level, unread.field), short)


def is_about_triggers(key: str) -> bool:
    return bool(_TRIGGER_KEY.fullmatch(normalize_key(key)))


def _lists_trigger_cases(value: Any) -> bool:
    """Return whether a value lists prompts that say only whether they should trigger a skill."""
    return isinstance(value, list) and bool(value) and all(map(_is_trigger_case, value))


def _is_trigger_case(case: Any) -> bool:
    if not isinstance(case, dict) or not any(map(is_about_triggers, case)):
        return False
    others = [key for key in case if not is_about_triggers(key) and not _is_label(key)]
    return all(normalize_key(key) in aliases.PROMPTS for key in others)


def _is_label(written_key: str) -> bool:
    key = normalize_key(written_key)
    is_remark = key.endswith(("_note", "_notes", "_comment", "_id", "_at"))
    return key in aliases.DESCRIPTIVE_KEYS or is_remark or bool(_OWN_KEY.match(written_key))


def _suggest_test(key: str) -> str:
    test = parse_test_name(key)
    if test is None or test.kind.startswith("max_"):
        return "put it in `assertions` or `prompt`"
    name = f"not_{test.kind}" if test.is_negated else test.kind
    return f"rename it to `{name}`"


def _count_items(value: Any) -> int:
    if isinstance(value, dict):
        return sum(map(_count_items, value.values()))
    return len(value) if isinstance(value, list) else 0
