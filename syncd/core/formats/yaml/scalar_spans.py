"""Finds where a part of a scalar's value is written, whatever its quotes, escapes and folds."""

import re

from syncd.core.formats.yaml.events import Event

_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")
_BLOCK_HEADER = re.compile(r"[^\r\n]*")
# What spells one character of the value. White space is left out, as folding changes it.
_CHARACTER = re.compile(r"\S")
_CHARACTERS_BY_QUOTE = {
    "'": re.compile(r"''|\S"),
    '"': re.compile(r"\\(?:x..|u....|U........|.)|\S", re.DOTALL),
}
_ESCAPED_SPACES = frozenset("tnvfrN_LP")


def find_span(text: str, scalar: Event, start: int, end: int) -> tuple[int, int]:
    """Return the offsets in `text` of `scalar.value[start:end]`, which has no space at its ends."""
    scalar_start = scalar.start_mark.index
    if text[scalar_start : scalar.end_mark.index] == scalar.value:
        return scalar_start + start, scalar_start + end
    characters = _list_characters(text, scalar)
    first = len(_CHARACTER.findall(scalar.value, 0, start))
    count = len(_CHARACTER.findall(scalar.value, start, end))
    spelling = characters[first : first + count]
    if not spelling:
        return scalar_start, scalar_start
    return spelling[0].start(), spelling[-1].end()


def _list_characters(text: str, scalar: Event) -> list[re.Match[str]]:
    start = _skip(_ANCHOR_AND_TAG, text, scalar.start_mark.index)
    end = scalar.end_mark.index
    if scalar.style in ("|", ">"):
        start = _skip(_BLOCK_HEADER, text, start)
    if scalar.style not in _CHARACTERS_BY_QUOTE:
        return list(_CHARACTER.finditer(text, start, end))
    matches = _CHARACTERS_BY_QUOTE[scalar.style].finditer(text, start + 1, end - 1)
    return [match for match in matches if not _spells_space(match[0])]


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _spells_space(written: str) -> bool:
    escape = written[1:]
    if len(escape) > 1:
        return chr(int(escape[1:], 16)).isspace()
    return escape.isspace() or escape in _ESCAPED_SPACES
