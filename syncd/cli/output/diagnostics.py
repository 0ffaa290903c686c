"""Diagnostics for a person at a terminal."""

import unicodedata
from collections.abc import Iterator

from syncd.base.replies.core import Diagnostic, Findings
from syncd.base.wording import counted
from syncd.cli.console import joined, paint, plain
from syncd.core.proof.describe import notes

_WINDOW = 120


def render_findings(findings: Findings) -> Iterator[str]:
    for diagnostic in findings["diagnostics"]:
        yield from render_diagnostic(diagnostic)
        yield ""


def summary(findings: Findings) -> str:
    checked = ", ".join(
        counted(number, kind) for kind, number in findings["checked"].items() if number
    )
    counts = {"error": findings["errors"], "warning": findings["warnings"]}
    found = [counted(number, noun) for noun, number in counts.items() if number]
    return f"Checked {checked or 'no definitions'}: {' and '.join(found) or 'no problems'}."


def render_diagnostic(found: Diagnostic) -> Iterator[str]:
    colour = "red" if found["severity"] == "error" else "yellow"
    label = paint(f"{found['severity']}[{found['code']}]", fg=colour, bold=True)
    message = found["message"].replace("\n", "\\n")
    yield joined(
        paint(f"{found['file']}:{found['line']}:{found['column']}", bold=True),
        ": ",
        label,
        f": {message}",
    )
    gutter = " " * len(str(found["line"]))
    if found["excerpt"].strip():
        before, marked, after = _cut(found["excerpt"], found["column"] - 1, found["end_column"] - 1)
        yield paint(f"{gutter} |", fg="blue")
        yield joined(paint(f"{found['line']} |", fg="blue"), f" {before}{marked}{after}".rstrip())
        carets = paint("^" * max(_width(marked), 1), fg=colour, bold=True)
        yield joined(paint(f"{gutter} |", fg="blue"), " " * (_width(before) + 1), carets)
    for name, text in notes(found):
        yield joined(paint(f"{gutter} =", fg="blue"), " ", paint(name, bold=True), f": {text}")


def _cut(excerpt: str, start: int, end: int) -> tuple[str, str, str]:
    before, marked, after = (
        plain(part).replace("\t", "    ")
        for part in (excerpt[:start], excerpt[start:end], excerpt[end:])
    )
    if len(before) > _WINDOW:
        before = "..." + before[-_WINDOW // 2 :]
    if len(marked) > _WINDOW:
        return before, marked[:_WINDOW], "..."
    return before, marked, after if len(after) <= _WINDOW else after[:_WINDOW] + "..."


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(sign) else 1 + (unicodedata.east_asian_width(sign) in "WF")
        for sign in text
    )
