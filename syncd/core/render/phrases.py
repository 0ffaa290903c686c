"""People, times and the rest of a list, as the terminal, Markdown and the page all put them."""

from collections.abc import Sized


def author_name(author: str) -> str:
    """Return the name in "Name <address>"."""
    return author.partition(" <")[0]


def format_minute(timestamp: str) -> str:
    """Shorten an ISO timestamp to its date, hour and minute."""
    return timestamp[:16].replace("T", " ")


def format_duration(seconds: float | None) -> str:
    """Write a time in the one unit that suits it: "40 s", "12 min", "2.5 h", "3.0 days"."""
    if seconds is None:
        return "-"
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    if seconds < 48 * 3600:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 86_400:,.1f} days"


def more_line(items: Sized, shown: int, template: str) -> list[str]:
    """Return `template` with the number of items left out for its {}, or no line if none were."""
    hidden = len(items) - shown
    if hidden <= 0:
        return []
    return [template.format(f"{hidden:,}")]
