"""Closes a code block that a text leaves open, as it would swallow whatever is put after it."""

from functools import lru_cache

from syncd.core.definitions.instructions.mentions import build_block_parser
from syncd.core.export.links import TEXTS_REMEMBERED


@lru_cache(TEXTS_REMEMBERED)
def close_fence(text: str) -> str:
    if "```" not in text and "~~~" not in text:
        return text
    last = build_block_parser().parse(text + "\n\nA paragraph.")[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text
