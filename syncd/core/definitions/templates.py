"""Placeholders: `${name}` in a text stands for a value, and `$${name}` for `${name}` itself."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from syncd.core.formats.pointers import KeyPath

PLACEHOLDER = re.compile(r"\$(?P<escape>\$?)\{(?P<name>[A-Za-z0-9_][A-Za-z0-9_.-]*)\}")
# As Jinja and Mustache write one. With a `$` before it, it is GitHub's, and meant as it stands.
_FOREIGN_PLACEHOLDER = re.compile(r"(?<!\$)\{\{ *([A-Za-z_][\w.-]*) *(?:\|[^{}]*)?\}\}")
# `${ name }`, `${{ name }}`, `${name:-default}` and the like. `${name}` itself matches too.
_LOOKALIKE = re.compile(r"(?<![$\\])\$\{\{? *([A-Za-z_][\w.-]*) *(?:[:|?=+#%/^,][^{}]*)?\}\}?")


def list_texts(value: Any, pointer: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    """Yield each text at any depth of a value, with the pointer to it."""
    if isinstance(value, str):
        yield pointer, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from list_texts(item, (*pointer, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from list_texts(item, (*pointer, index))


def find_foreign_placeholders(text: str) -> list[tuple[str, str]]:
    """Return each `{{name}}` as it is written, with its name. syncd fills none of them."""
    return [(match[0], match[1]) for match in _FOREIGN_PLACEHOLDER.finditer(text)]


def find_lookalikes(text: str) -> list[tuple[str, str]]:
    """Return all that has roughly the shape of `${name}`, as it is written, with its name."""
    return [(match[0], match[1]) for match in _LOOKALIKE.finditer(text)]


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
