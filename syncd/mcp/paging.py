"""Keeps a list from flooding an agent's context."""

import json
from collections.abc import Sequence
from typing import Any

_MOST_OPTIONS = 20
_MOST_CHARACTERS = 40_000


def take_page(found: Sequence[Any], offset: int, limit: int) -> tuple[list[Any], int | None]:
    """Return what fits of the items found at `offset`, and the next offset. One always fits."""
    page: list[Any] = []
    size = 0
    for item in found[:limit]:
        size += len(json.dumps(item, ensure_ascii=False))
        if page and size > _MOST_CHARACTERS:
            break
        page.append(item)
    has_more = len(page) < len(found)
    return page, (offset + len(page) if has_more else None)


def page_options(position: dict[str, Any], offset: int) -> dict[str, Any]:
    options, next_offset = take_page(position["options"][offset:], offset, _MOST_OPTIONS)
    paged = position | {"options": options}
    if next_offset is not None:
        paged["next_offset"] = next_offset
    return paged
