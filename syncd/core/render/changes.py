"""A changed definition in words, for reviews and proposals."""

from syncd.base.replies.reviews import Change, Weakening
from syncd.base.wording import some
from syncd.core.render.markdown import diff_block, escape
from syncd.core.render.phrases import more_line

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


def describe_weakening(weakening: Weakening) -> str:
    return f"{weakening['kind']} {weakening['name']}: {weakening['text']}"


def render_change(change: Change, most: int) -> list[str]:
    """Write a change in Markdown, with at most `most` details, and as many lines of each diff."""
    lines = [_render_heading(change), ""]
    for detail in change["details"][:most]:
        lines.append(f"- {escape(detail['text'], 400)}")
        if detail["diff"]:
            lines += ["", *diff_block(detail["diff"], most), ""]
    return lines + more_line(change["details"], most, "- and {} more")


def _render_heading(change: Change) -> str:
    """Write the title in bold Markdown, then a new definition's purpose and what it affects."""
    parts = [f"**{escape(change_title(change))}**"]
    if change["change"] == "added" and change["description"]:
        parts.append(escape(change["description"]))
    if change["affects"]:
        parts.append(escape(describe_affected(change)))
    return " \u00b7 ".join(parts)
