"""Placeholders: `${name}` in a text stands for a value, and `$${name}` for `${name}` itself."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

PLACEHOLDER = re.compile(r"\$(?P<escape>\$?)\{(?P<name>[A-Za-z0-9_][A-Za-z0-9_.-]*)\}")


def find_placeholders(value: Any) -> Iterator[str]:
    """Yield the name in each placeholder, at any depth of a value."""
    if isinstance(value, str):
        for match in PLACEHOLDER.finditer(value):
            if not match["escape"]:
                yield match["name"]
    elif isinstance(value, dict):
        yield from find_placeholders(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from find_placeholders(item)


def get_sole_placeholder(value: Any) -> str | None:
    """Return the name in a value that is one placeholder and nothing else."""
    match = PLACEHOLDER.fullmatch(value) if isinstance(value, str) else None
    return match["name"] if match and not match["escape"] else None


def format_as_text(value: Any) -> str:
    """Write a value as it stands in for a placeholder inside a text."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def fill_text(text: str, spell: Callable[[str], str]) -> str:
    """Replace each placeholder in a text with what `spell` gives for its name."""

    def replace(match: re.Match[str]) -> str:
        return match[0][1:] if match["escape"] else spell(match["name"])

    return PLACEHOLDER.sub(replace, text)


def fill_placeholders(value: Any, look_up: Callable[[str], Any]) -> Any:
    """Replace the placeholders at any depth of a value.

    One that stands alone keeps its value's type. What is filled in is never read again.
    """
    if isinstance(value, dict):
        return {key: fill_placeholders(item, look_up) for key, item in value.items()}
    if isinstance(value, list):
        return [fill_placeholders(item, look_up) for item in value]
    if not isinstance(value, str):
        return value
    only_name = get_sole_placeholder(value)
    if only_name:
        return look_up(only_name)
    return fill_text(value, lambda name: format_as_text(look_up(name)))
