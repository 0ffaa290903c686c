"""The gaps in an action's values: `${name}`, `{name}` and `<name>`."""

import re
from collections.abc import Callable
from typing import Any

from syncd.exchange.automations.entry import Conversion

_IN_VALUE = re.compile(
    r"\$\$\{[^}]*\}|\{\{[^{}]*\}\}|\$\{([^}]*)\}|\{([A-Za-z_][\w.]*)\}|^<[A-Za-z_][\w .-]*>$"
)
_IN_RUN = re.compile(r"\$\$\{[^}]*\}|\$\{([^}]*)\}")
_IN_PATH = re.compile(r"\$\$\{[^}]*\}|\$?\{([^}]*)\}")


def has_gap(value: Any) -> bool:
    return bool(_each_text(value, lambda text: _IN_VALUE.sub("", text)) != value)


def in_value(value: Any, conversion: Conversion) -> Any:
    """Only an event and a poll bring values of their own to a firing."""
    document = conversion.draft.document
    kind = document.get("trigger", {}).get("type")

    def respell(found: re.Match[str]) -> str:
        name = found[1] or found[2] or ""
        if name in document.get("parameters", {}) or name.startswith("trigger."):
            return f"${{{name}}}"
        is_state = re.fullmatch(r"[A-Za-z_][\w.]*", name) and name not in (
            "timestamp",
            "now",
            "date",
            "time",
        )
        if is_state and kind in ("event", "condition"):
            return f"${{{name.removeprefix('event.') if kind == 'event' else name}}}"
        return _unfilled(found[0], "`parameters_mapping`", conversion)

    return _each_text(value, lambda text: _IN_VALUE.sub(respell, text))


def in_run(value: Any, names: list[str], conversion: Conversion, is_path: bool = False) -> Any:
    def respell(found: re.Match[str]) -> str:
        return (
            f"${{{found[1]}}}"
            if found[1] in names
            else _unfilled(found[0], "the helper's `run`", conversion)
        )

    return _each_text(value, lambda text: (_IN_PATH if is_path else _IN_RUN).sub(respell, text))


def _unfilled(spelling: str, where: str, conversion: Conversion) -> str:
    if spelling.startswith("$$"):
        return spelling
    conversion.cannot(f"nothing gives a value to `{spelling}`", f"replace it in {where}")
    return "$" * spelling.startswith("$") + spelling


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(one, change) for key, one in value.items()}
    if isinstance(value, list):
        return [_each_text(one, change) for one in value]
    return change(value) if isinstance(value, str) else value
