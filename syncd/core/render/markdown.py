"""Markdown in which any text stays text on any forge: no markup, link, mention or reference."""

import re
from collections.abc import Iterable, Sequence, Sized

from syncd.base.wording import one_line
from syncd.core.formats.fences import choose_fence
from syncd.core.render.phrases import more_line

# Forges find mentions and references after they have undone escapes, so an unseen character has
# to break those.
_WORD_JOINER = "\u2060"
_FORGE_SYNTAX = re.compile(
    r"""
      @                     # a mention
    | [#!&%~^*$](?=[\w"])   # a reference to an issue, a merge request, a label and the like
    | :(?=//|[\w+-]+:)      # a URL, or an emoji
    | (?<=www)\.            # a URL with no scheme
    | (?<=\bGH)-(?=\d)      # GitHub's other way to refer to an issue
    """,
    re.IGNORECASE | re.VERBOSE,
)
# An underscore between two letters or digits is no markup.
_MARKUP = re.compile(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d*)([-+=.)/])")
_NUMBER = re.compile(r"[\d.]+\d|[-+][\d.]+")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MAX_DIFF_WIDTH = 400


def escape(words: str, most: int = 300) -> str:
    """Put text on one line of at most `most` characters, and make it safe in Markdown."""
    line = one_line(_replace_unprintable(words), most)
    line = _FORGE_SYNTAX.sub(rf"\g<0>{_WORD_JOINER}", line)
    line = _MARKUP.sub(r"\\\g<0>", line)
    line = line.translate(_ENTITIES)
    if _NUMBER.match(line):
        return line
    return _LIST_MARKER.sub(r"\1\\\2", line)


def code_block(language: str, content: str) -> list[str]:
    fence = choose_fence(content)
    return [fence + language, *_replace_unprintable(content).split("\n"), fence]


def diff_block(diff: str, most: int) -> list[str]:
    """Fence the first `most` lines of a diff."""
    lines = diff.split("\n")
    shown = [line[:_MAX_DIFF_WIDTH] for line in lines[:most]]
    if len(lines) > most:
        shown.append("@@ and more")
    return code_block("diff", "\n".join(shown))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Lay out a table, of cells that are Markdown already."""
    rule = ["---"] * len(headings)
    return [f"| {' | '.join(row)} |" for row in (headings, rule, *rows)]


def details_block(summary: str, lines: Sequence[str]) -> list[str]:
    """Fold any lines away under `summary`. That is HTML, so it takes only syncd's own words."""
    if not lines:
        return []
    return ["<details>", f"<summary>{summary}</summary>", "", *lines, "", "</details>", ""]


def more_paragraph(items: Sized, shown: int) -> list[str]:
    """Say how many items were left out, if any were."""
    lines = more_line(items, shown, "And {} more.")
    return [*lines, ""] if lines else []


def _replace_unprintable(words: str) -> str:
    return "".join(map(_make_printable, words))


def _make_printable(character: str) -> str:
    if character.isprintable() or character in "\n\t":
        return character
    return " " if character.isspace() else "\ufffd"
