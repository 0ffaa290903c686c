"""Fences for code in Markdown."""

import re


def choose_fence(content: str, shortest: int = 3) -> str:
    """Return more backticks than `content` has in a row."""
    longest_run = max(map(len, re.findall(r"`+", content)), default=0)
    return "`" * max(longest_run + 1, shortest)
