"""Write the body of a proposal's merge request: what changes, by meaning."""

from collections.abc import Sequence

from syncd.base.replies.reviews import Change, Weakening
from syncd.base.wording import some
from syncd.core.render.changes import describe_weakening, render_change
from syncd.core.render.markdown import escape, more_paragraph

_LONGEST_BODY = 30_000
_LIST_LIMITS = (40, 10, 3, 0)


def render_request_body(
    note: str, changes: Sequence[Change], weakened: Sequence[Weakening], files: list[str]
) -> str:
    """Return the Markdown. Its lists are shortened until it fits, so nothing is cut in two."""
    file_names = escape(some(files), 1000)
    footer = f"<sub>Proposed with syncd, which found no new errors. Files: {file_names}</sub>"
    for limit in _LIST_LIMITS:
        lines = [
            *_render_note(note, limit),
            *_render_changes(changes, limit),
            *_render_weakenings(weakened, limit),
            footer,
        ]
        body = "\n".join(lines)
        if len(body) <= _LONGEST_BODY:
            break
    return body


def _render_note(note: str, limit: int) -> list[str]:
    paragraphs = [paragraph for paragraph in note.split("\n\n") if paragraph.strip()]
    lines = []
    for paragraph in paragraphs[:limit]:
        lines += [escape(paragraph, 2000), ""]
    return lines


def _render_changes(changes: Sequence[Change], limit: int) -> list[str]:
    lines = ["### What changes", ""]
    if not changes:
        return [*lines, "No definition changes in meaning.", ""]
    for change in changes[:limit]:
        lines += [*render_change(change, limit), ""]
    return [*lines, *more_paragraph(changes, limit)]


def _render_weakenings(weakened: Sequence[Weakening], limit: int) -> list[str]:
    if not weakened:
        return []
    lines = ["### What it weakens", ""]
    for weakening in weakened[:limit]:
        lines.append(f"- {escape(describe_weakening(weakening), 400)}")
    return [*lines, "", *more_paragraph(weakened, limit)]
