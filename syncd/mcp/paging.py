"""Keeps a list from flooding an agent's context."""

import json
from collections.abc import Sequence
from typing import Any

_MOST_OPTIONS = 20
_MOST_CHARACTERS = 40_000


def page_of(found: Sequence[Any], offset: int, limit: int) -> tuple[list[Any], int | None]:
    """What fits of the items from `offset` on, and the offset of the rest. The first always fits."""
    page: list[Any] = []
    size = 0
    for item in found[:limit]:
        size += len(json.dumps(item, ensure_ascii=False))
        if page and size > _MOST_CHARACTERS:
            break
        page.append(item)
    return page, offset + len(page) if len(page) < len(found) else None


def with_options_paged(position: dict[str, Any], offset: int) -> dict[str, Any]:
    options, following = page_of(position["options"][offset:], offset, _MOST_OPTIONS)
    return (
        position | {"options": options} | ({} if following is None else {"next_offset": following})
    )
