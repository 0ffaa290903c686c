"""The body of a proposal's merge request: what changes, by meaning."""

from collections.abc import Iterator, Sequence

from syncd.base.replies.reviews import Change, Weakening
from syncd.base.wording import some
from syncd.core.render.markdown import diff_block, more_paragraph, text
from syncd.review.markdown import change_heading

_LONGEST = 30_000


def proposal_markdown(
    note: str, changes: Sequence[Change], weakened: Sequence[Weakening], files: list[str]
) -> str:
    """Lists are shortened until it fits, so nothing is ever cut in the middle."""
    for most in (40, 10, 3, 0):
        body = "\n".join(_lines(note, changes, weakened, files, most))
        if len(body) <= _LONGEST:
            break
    return body


def _lines(
    note: str, changes: Sequence[Change], weakened: Sequence[Weakening], files: list[str], most: int
) -> Iterator[str]:
    for paragraph in list(filter(str.strip, note.split("\n\n")))[:most]:
        yield from (text(paragraph, 2000), "")
    yield from ("### What changes", "")
    for change in changes[:most]:
        yield from (change_heading(change), "")
        for detail in change["details"][:most]:
            yield from (f"- {text(detail['text'], 400)}", "")
            if diff := detail["diff"]:
                yield from (*diff_block(diff, most), "")
        yield from more_paragraph(change["details"], most)
    yield from (
        more_paragraph(changes, most) if changes else ("No definition changes in meaning.", "")
    )
    if weakened:
        yield from ("### What it weakens", "")
        yield from (
            "- " + text(f"{one['kind']} {one['name']}: {one['text']}", 400)
            for one in weakened[:most]
        )
        yield from ("", *more_paragraph(weakened, most))
    yield f"<sub>Proposed with syncd, which found no new errors. Files: {text(some(files), 1000)}</sub>"
