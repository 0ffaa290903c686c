"""Cuts instructions into the sections that `--prune` removes."""

from typing import NamedTuple

from markdown_it import MarkdownIt

from syncd.base.wording import one_line

_LONGEST_TITLE = 60


class Section(NamedTuple):
    title: str
    text: str
    rest: str  # The instructions without it.


def list_sections(text: str) -> list[Section]:
    """Cut before each heading. A text with no two such sections is cut into its paragraphs."""
    lines = text.split("\n")
    starts = {0}
    headings = {}  # The line after each heading, by its first.
    for token in MarkdownIt().parse(text):
        if token.map and not token.level:
            starts.add(token.map[0])
            if token.type == "heading_open":
                headings[token.map[0]] = token.map[1]

    def cut(at: set[int]) -> list[Section]:
        ordered = sorted(at)
        spans = zip(ordered, [*ordered[1:], len(lines)], strict=True)
        return [
            _cut_out(lines, start, end)
            for start, end in spans
            # A heading with nothing under it says nothing.
            if "".join(lines[headings.get(start, start) : end]).strip()
        ]

    by_heading = cut({0, *headings})
    return by_heading if len(by_heading) > 1 else cut(starts)


def _cut_out(lines: list[str], start: int, end: int) -> Section:
    return Section(
        title=one_line(lines[start].lstrip("# "), _LONGEST_TITLE),
        text="\n".join(lines[start:end]),
        rest="\n".join(lines[:start] + lines[end:]).rstrip(),
    )
