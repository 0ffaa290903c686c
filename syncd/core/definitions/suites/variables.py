"""Fills `{{name}}` from a case's `vars`. A value stays text, and is never read again."""

import glob
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from syncd.core.definitions.templates import list_texts

_NAME = r"\{\{ *(?P<name>[^\W\d][\w.-]*) *\}\}"
VARIABLE = re.compile(_NAME)
_VARIABLE_IN_COMMAND = re.compile(r"(?P<dollars>(?<!\$)\$*+)" + _NAME)
_REPEAT = re.compile(r"[*+?]|\{[\d,]")
# A value here would choose the files that are approved, or be parsed as a condition.
_NEVER_FILLED = ("inputs", "state")
# In a JSON Schema these hold data, whose keys mean nothing.
_LITERALS = ("const", "enum")

_Spell = Callable[[str, re.Match[str]], str]


def find_variables(value: Any) -> Iterator[str]:
    """Yield the name in each `{{name}}`, at any depth of a value."""
    for _, text in list_texts(value, ()):
        yield from VARIABLE.findall(text)


class Filler:
    """Fills the texts of one case. What has the wrong shape is passed over.

    A command is approved as it is written, so it gets a `${key}` and not the value. `state`
    collects those keys, whose values are then held to the same rules as any reported one.
    """

    def __init__(self, values: Mapping[str, str]) -> None:
        self.state: dict[str, str] = {}
        self._values = values

    def fill(self, value: Any, key: str = "") -> Any:
        """Fill a value at any depth. `key` is the one that it lies under."""
        if isinstance(value, dict) and key in _LITERALS:
            return {inner: self.fill(item, key) for inner, item in value.items()}
        if isinstance(value, dict) and key == "properties":  # Its keys are the user's names.
            return {inner: self.fill(item) for inner, item in value.items()}
        if isinstance(value, dict):
            return {inner: self.fill(item, inner) for inner, item in value.items()}
        if isinstance(value, list):
            return [self.fill(item, key) for item in value]
        if not isinstance(value, str) or key == "$ref":
            return value

        def replace(match: re.Match[str]) -> str:
            text = self._values.get(match["name"])
            if text is None:
                return match[0]
            return _SPELLINGS[key](text, match) if key in _SPELLINGS else text

        return VARIABLE.sub(replace, value)

    def fill_assertion(self, assertion: Any) -> Any:
        if not isinstance(assertion, dict):
            return self.fill(assertion)
        return {key: self._fill_operand(key, operand) for key, operand in assertion.items()}

    def _fill_operand(self, key: str, operand: Any) -> Any:
        if key in _NEVER_FILLED:
            return operand
        if key == "not":
            return self.fill_assertion(operand)
        if key == "command" and isinstance(operand, list):
            return [self._fill_argument(argument) for argument in operand]
        return self.fill(operand, key)

    def _fill_argument(self, argument: Any) -> Any:
        if not isinstance(argument, str):
            return argument
        return _VARIABLE_IN_COMMAND.sub(self._move_to_state, argument)

    def _move_to_state(self, match: re.Match[str]) -> str:
        dollars, name = match.group("dollars", "name")
        if name not in self._values:
            return match[0]
        # A `$` before the key would escape it, so that goes with the value.
        key = "vars." + re.sub(r"[^A-Za-z0-9_]", _spell_in_key, dollars + name)
        self.state[key] = dollars + self._values[name]
        return f"${{{key}}}"


def _spell_in_key(character: re.Match[str]) -> str:
    return f"-{ord(character[0]):x}-"


def _spell_in_regex(text: str, place: re.Match[str]) -> str:
    is_repeated = _REPEAT.match(place.string, place.end())
    return f"(?:{re.escape(text)})" if is_repeated else re.escape(text)


def _spell_in_glob(text: str, _: re.Match[str]) -> str:
    return glob.escape(text)


def _spell_in_file_pattern(text: str, _: re.Match[str]) -> str:
    return re.sub(r"[\\*?\[\]!#]", r"\\\g<0>", text)


# How a value is written under each key whose text is a pattern.
_SPELLINGS: dict[str, _Spell] = {
    "regex": _spell_in_regex,
    "matching": _spell_in_regex,
    "pattern": _spell_in_regex,  # In a JSON Schema.
    "file_exists": _spell_in_glob,
    "changes_only": _spell_in_file_pattern,
}
