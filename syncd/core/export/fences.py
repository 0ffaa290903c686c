"""Closes a code block that a text leaves open, as it would swallow whatever is put after it."""

from functools import lru_cache

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark", {"html": False}).disable(["inline", "text_join"])
_TEXTS_REMEMBERED = 1024  # A text is rewritten once for each place that it goes to.


@lru_cache(_TEXTS_REMEMBERED)
def close_fence(text: str) -> str:
    if "```" not in text and "~~~" not in text:
        return text
    last = _PARSER.parse(text + "\n\nA paragraph.")[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text
