"""People, times and the rest of a list, as the terminal, Markdown and the page all put them."""

from collections.abc import Sized


def person(author: str) -> str:
    """Without the address."""
    return author.partition(" <")[0]


def minute(stamp: str) -> str:
    return stamp[:16].replace("T", " ")


def more(items: Sized, shown: int, line: str) -> list[str]:
    """`line`, with the number that were left out in place of its {}; or no line, if all were shown."""
    return [line.format(f"{len(items) - shown:,}")] if len(items) > shown else []
