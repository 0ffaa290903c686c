"""Converts the placeholders in an action, `${name}`, `{name}` and `<name>`, to syncd's."""

import re
from collections.abc import Callable
from typing import Any

from syncd.exchange.automations.conversion import Conversion

# Each pattern matches an escaped `$${name}` first, so that it is left alone.
_IN_MAPPING = re.compile(
    r"\$\$\{[^}]*\}|\{\{[^{}]*\}\}|\$\{([^}]*)\}|\{([A-Za-z_][\w.]*)\}|^<[A-Za-z_][\w .-]*>$"
)
_IN_PATH = re.compile(r"\$\$\{[^}]*\}|\$?\{([^}]*)\}")
PLACEHOLDER = re.compile(r"\$\$\{[^}]*\}|\$\{([^}]*)\}")

_STATE_KEY = re.compile(r"[A-Za-z_][\w.]*")
_CLOCK_NAMES = ("timestamp", "now", "date", "time")


def has_placeholder(value: Any) -> bool:
    return bool(map_texts(value, lambda text: _IN_MAPPING.sub("", text)) != value)


def convert_in_mapping(value: Any, conversion: Conversion) -> Any:
    """Convert the placeholders in a value for `parameters_mapping`."""
    directive = conversion.draft.document
    trigger_type = directive.get("trigger", {}).get("type")

    def convert(match: re.Match[str]) -> str:
        name = match[1] or match[2] or ""
        if name in directive.get("parameters", {}) or name.startswith("trigger."):
            return f"${{{name}}}"
        # Only an event and a poll bring values of their own to a firing.
        if _STATE_KEY.fullmatch(name) and name not in _CLOCK_NAMES:
            if trigger_type == "event":
                return f"${{{name.removeprefix('event.')}}}"
            if trigger_type == "condition":
                return f"${{{name}}}"
        return _leave_unfilled(match[0], "`parameters_mapping`", conversion)

    return map_texts(value, lambda text: _IN_MAPPING.sub(convert, text))


def convert_in_command(words: list[str], names: list[str], conversion: Conversion) -> list[str]:
    return [_convert_in_run(word, PLACEHOLDER, names, conversion) for word in words]


def convert_in_path(path: str, names: list[str], conversion: Conversion) -> str:
    return _convert_in_run(path, _IN_PATH, names, conversion)


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """Return a JSON value with `change` applied to each text in it."""
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _convert_in_run(
    text: str, pattern: re.Pattern[str], names: list[str], conversion: Conversion
) -> str:
    """Convert the placeholders in a part of `run`, where only the parameters `names` exist."""

    def convert(match: re.Match[str]) -> str:
        if match[1] in names:
            return f"${{{match[1]}}}"
        return _leave_unfilled(match[0], "the helper's `run`", conversion)

    return pattern.sub(convert, text)


def _leave_unfilled(placeholder: str, where: str, conversion: Conversion) -> str:
    """Report a placeholder that has no value, and return it as plain text."""
    if placeholder.startswith("$$"):
        return placeholder
    conversion.add_gap(f"nothing gives a value to `{placeholder}`", f"replace it in {where}")
    return f"${placeholder}" if placeholder.startswith("$") else placeholder
