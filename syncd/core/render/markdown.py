"""Markdown in which anyone's text stays text: no markup, link, mention or reference, on any forge."""

import re
from collections.abc import Iterable, Sequence, Sized

from syncd.base.wording import one_line
from syncd.core.render.phrases import more

# Forges find mentions and references after they have undone escapes, so those are broken by an unseen character.
_JOINER = "\u2060"
_ACTIVE = re.compile(
    r"@|[#!&%~^*$](?=[\w\"])|:(?=//|[\w+-]+:)|(?<=www)\.|(?<=\bGH)-(?=\d)", re.IGNORECASE
)
_MARKUP = re.compile(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])")
_LIST_START = re.compile(r"^(\d*)([-+=.)/])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def text(words: str, most: int = 300) -> str:
    """On one line."""
    flat = one_line(_printable(words), most)
    escaped = _MARKUP.sub(r"\\\g<0>", _ACTIVE.sub(rf"\g<0>{_JOINER}", flat)).translate(_ENTITIES)
    return (
        _LIST_START.sub(r"\1\\\2", escaped)
        if not re.match(r"[\d.]+\d|[-+][\d.]+", escaped)
        else escaped
    )


def block(language: str, content: str) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", content))])
    return [fence + language, *_printable(content).split("\n"), fence]


def diff_block(diff: str, most: int) -> list[str]:
    lines = [line[:400] for line in diff.split("\n")]
    return block("diff", "\n".join(lines[:most] + ["@@ and more"] * (len(lines) > most)))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """The cells are Markdown already."""
    return [f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows)]


def folded(summary: str, lines: Sequence[str]) -> list[str]:
    """The summary is HTML, so it takes only syncd's own words."""
    return (
        ["<details>", f"<summary>{summary}</summary>", "", *lines, "", "</details>", ""]
        if lines
        else []
    )


def more_paragraph(items: Sized, shown: int) -> list[str]:
    lines = more(items, shown, "And {} more.")
    return [*lines, ""] if lines else []


def _printable(words: str) -> str:
    return "".join(
        sign if sign.isprintable() or sign in "\n\t" else " " if sign.isspace() else "\ufffd"
        for sign in words
    )
