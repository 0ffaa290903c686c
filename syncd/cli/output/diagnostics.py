"""Renders diagnostics for a person at a terminal, as a compiler does."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.core import Diagnostic, Findings
from syncd.base.wording import counted
from syncd.cli.output.style import bold, concat, escape, paint
from syncd.core.proof.describe import list_notes

_LONGEST_PART = 120


class _Excerpt(NamedTuple):
    """A line of the file, cut around the text that is at fault."""

    before: str
    marked: str
    after: str


def render_findings(findings: Findings) -> Iterator[str]:
    for diagnostic in findings["diagnostics"]:
        yield from render_diagnostic(diagnostic)
        yield ""


def summarise_findings(findings: Findings) -> str:
    checked = [counted(number, kind) for kind, number in findings["checked"].items() if number]
    counts = {"error": findings["errors"], "warning": findings["warnings"]}
    problems = [counted(number, noun) for noun, number in counts.items() if number]
    what = ", ".join(checked) or "no definitions"
    return f"Checked {what}: {' and '.join(problems) or 'no problems'}."


def render_diagnostic(diagnostic: Diagnostic) -> Iterator[str]:
    colour = "red" if diagnostic["severity"] == "error" else "yellow"
    place = bold(f"{diagnostic['file']}:{diagnostic['line']}:{diagnostic['column']}")
    label = paint(f"{diagnostic['severity']}[{diagnostic['code']}]", fg=colour, bold=True)
    message = diagnostic["message"].replace("\n", "\\n")
    yield concat(place, ": ", label, f": {message}")

    gutter = " " * len(str(diagnostic["line"]))
    if diagnostic["excerpt"].strip():
        excerpt = _cut_excerpt(diagnostic)
        margin = paint(f"{gutter} |", fg="blue")
        indent = " " * _measure_width(excerpt.before)
        carets = "^" * max(_measure_width(excerpt.marked), 1)
        yield margin
        yield concat(paint(f"{diagnostic['line']} |", fg="blue"), f" {''.join(excerpt)}".rstrip())
        yield concat(margin, " ", indent, paint(carets, fg=colour, bold=True))
    for name, text in list_notes(diagnostic):
        yield concat(paint(f"{gutter} =", fg="blue"), " ", bold(name), f": {text}")


def _cut_excerpt(diagnostic: Diagnostic) -> _Excerpt:
    line = diagnostic["excerpt"]
    start = diagnostic["column"] - 1
    end = diagnostic["end_column"] - 1
    before = _make_visible(line[:start])
    marked = _make_visible(line[start:end])
    after = _make_visible(line[end:])

    if len(before) > _LONGEST_PART:
        before = "..." + before[-_LONGEST_PART // 2 :]
    if len(marked) > _LONGEST_PART:
        return _Excerpt(before, marked[:_LONGEST_PART], "...")
    if len(after) > _LONGEST_PART:
        after = after[:_LONGEST_PART] + "..."
    return _Excerpt(before, marked, after)


def _make_visible(text: str) -> str:
    return escape(text).replace("\t", "    ")


def _measure_width(text: str) -> int:
    """Count the columns that `text` takes up in a terminal."""
    width = 0
    for character in text:
        if not unicodedata.combining(character):
            width += 2 if unicodedata.east_asian_width(character) in "WF" else 1
    return width
