"""`${name}` in text. `$${name}` stands for itself."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

PLACEHOLDER = re.compile(r"\$(\$?)\{([A-Za-z0-9_][A-Za-z0-9_.-]*)\}")


def names_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (found[2] for found in PLACEHOLDER.finditer(value) if not found[1])
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from names_in(inner)


def sole_name(value: Any) -> str | None:
    found = PLACEHOLDER.fullmatch(value) if isinstance(value, str) else None
    return found[2] if found and not found[1] else None


def as_text(value: Any) -> str:
    return (
        ""
        if value is None
        else value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False)
    )


def fill_text(text: str, spell: Callable[[str], str]) -> str:
    return PLACEHOLDER.sub(lambda found: found[0][1:] if found[1] else spell(found[2]), text)


def fill(value: Any, look_up: Callable[[str], Any]) -> Any:
    """A placeholder that stands alone keeps its value's type. What is filled in is never read again."""
    if isinstance(value, dict):
        return {key: fill(inner, look_up) for key, inner in value.items()}
    if isinstance(value, list):
        return [fill(inner, look_up) for inner in value]
    if name := sole_name(value):
        return look_up(name)
    return (
        fill_text(value, lambda name: as_text(look_up(name))) if isinstance(value, str) else value
    )
