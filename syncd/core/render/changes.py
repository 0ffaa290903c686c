"""A changed definition in words, for reviews and proposals."""

from syncd.base.replies.reviews import Change
from syncd.base.wording import some
from syncd.core.render.markdown import escape

_MAX_AFFECTED_NAMED = 6
_PREDICATES = {
    "added": "is new",
    "removed": "is removed",
    "broken": "is broken",
    "mended": "can be used again",
}


def change_title(change: Change) -> str:
    """Name the definition and what became of it, as in "path fix_bug is new"."""
    subject = change["name"]
    if change["kind"] != "config":
        subject = f"{change['kind']} {subject}"
    predicate = _PREDICATES.get(change["change"], "")
    return f"{subject} {predicate}".strip()


def describe_affected(change: Change) -> str:
    """List the other definitions that a change affects, or return "" if there are none."""
    names = [name.replace(":", " ") for name in change["affects"]]
    if not names:
        return ""
    return f"affects {some(names, _MAX_AFFECTED_NAMED)}"


def change_heading(change: Change) -> str:
    """Write the title in bold Markdown, then a new definition's purpose and what it affects."""
    parts = [f"**{escape(change_title(change))}**"]
    if change["change"] == "added" and change["description"]:
        parts.append(escape(change["description"]))
    if change["affects"]:
        parts.append(escape(describe_affected(change)))
    return " \u00b7 ".join(parts)
