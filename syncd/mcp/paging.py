"""Keeps a list from flooding an agent's context."""

import json
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

_MOST_OPTIONS = 20
# Claude Code takes 25,000 tokens. Bytes track those better than characters, whatever the script.
_MOST_BYTES = 40_000


def take_page(found: Sequence[Any], offset: int, limit: int) -> tuple[list[Any], int | None]:
    """Return what fits of the items found at `offset`, and the next offset. One always fits."""
    page: list[Any] = []
    size = 0
    for item in found[:limit]:
        size += len(json.dumps(item, ensure_ascii=False).encode(errors="replace"))
        if page and size > _MOST_BYTES:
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


def page_failures(reply: dict[str, Any], offset: int) -> dict[str, Any]:
    """Cut a reply's two lists of runs at one place, since they share an offset."""
    pairs = list(zip_longest(reply["failures"], reply["commented"]))
    page, next_offset = take_page(pairs, offset, len(pairs))
    if next_offset is None:
        return reply
    cut = {name: reply[name][: len(page)] for name in ("failures", "commented")}
    return reply | cut | {"next_offset": next_offset}
