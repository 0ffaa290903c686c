"""People, times and the rest of a list, as the terminal, Markdown and the page all put them."""

from collections.abc import Sized


def author_name(author: str) -> str:
    """Return the name in "Name <address>"."""
    return author.partition(" <")[0]


def format_minute(timestamp: str) -> str:
    """Shorten an ISO timestamp to its date, hour and minute."""
    return timestamp[:16].replace("T", " ")


def more_line(items: Sized, shown: int, template: str) -> list[str]:
    """Return `template` with the number of items left out for its {}, or no line if none were."""
    hidden = len(items) - shown
    if hidden <= 0:
        return []
    return [template.format(f"{hidden:,}")]
