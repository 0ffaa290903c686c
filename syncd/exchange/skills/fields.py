"""Picks values out of JSON that other tools wrote, each with names and types of its own."""

import re
from typing import Any

LARGEST_NUMBER = 10**15

Fields = dict[str, Any]


def as_object(value: object) -> Fields:
    """Return a JSON object as it is, and an empty one for any other value."""
    return value if isinstance(value, dict) else {}


def find_text(fields: Fields, *keys: str) -> str | None:
    """Return the first of these fields that holds text or a whole number, as text."""
    texts = (str(fields[key]).strip() for key in keys if type(fields.get(key)) in (str, int))
    return next(filter(None, texts), None)


def find_number(fields: Fields, *keys: str) -> float | None:
    """Return the first of these fields that holds a plausible count or measurement."""
    numbers = (fields[key] for key in keys if type(fields.get(key)) in (int, float))
    return next((number for number in numbers if 0 <= number < LARGEST_NUMBER), None)


def slugify(name: str) -> str:
    return re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:100].strip("-_")
