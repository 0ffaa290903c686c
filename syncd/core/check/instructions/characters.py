"""Finds characters that a model reads and a reviewer cannot see."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from syncd.base.codes import Code
from syncd.base.wording import some
from syncd.core.check.instructions.wording import make_warning
from syncd.core.formats.problems import Place, Problem

if TYPE_CHECKING:
    import regex

_MOST_LINES = 20
_HIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f"
    r"\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb"
    r"\U000e0000-\U000e007f\U000e0100-\U000e01ef]+"
)
_JOINING_LETTER = r"[[\p{L}\p{M}]--[\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Inherited}]]"
_SPACELESS_LETTER = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_EMOJI = r"\p{Extended_Pictographic}"
# The uses that an emoji or a script has for them. Each is a whole run of hidden characters.
_NEEDED = (
    rf"(?<={_EMOJI}\p{{Emoji_Modifier}}?)\ufe0f?\u200d(?={_EMOJI})",
    r"(?<=[^\x00-\x7f])[\ufe00-\ufe0f]",
    r"(?<=[0-9#*])\ufe0f(?=\u20e3)",
    r"(?<=\p{Han})[\U000e0100-\U000e01ef]",
    # The flag of a region, such as Wales.
    r"(?<=\U0001f3f4)[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7}\U000e007f",
    rf"(?<=(?:{_JOINING_LETTER})\p{{M}}*)[\u200c\u200d]",
    rf"[\u200c\u200d](?={_JOINING_LETTER})",
    rf"(?<={_SPACELESS_LETTER})[\u200b\u2060]",
    r"(?<=\p{Mongolian})\u180e",
)
# Text that runs from right to left needs marks and isolates, but no override.
_DIRECTION_MARKS = re.compile(r"[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]{1,3}")


def check_characters(text: str) -> Iterator[Problem]:
    """Yield one warning for each of the first lines that hide something."""
    if not _HIDDEN.search(text):
        return
    found = 0
    for number, line in enumerate(text.split("\n"), 1):
        runs = _list_needless_runs(line)
        if runs:
            yield _describe_runs(number, runs)
            found += 1
        if found == _MOST_LINES:
            return


def reveal_characters(line: str) -> str:
    """Put a visible mark in the place of each, so that a quoted line is shown as it is read."""
    characters = list(line)
    for run in _list_needless_runs(line):
        characters[run.start() : run.end()] = "\N{REPLACEMENT CHARACTER}" * len(run[0])
    return "".join(characters)


def _list_needless_runs(line: str) -> list[re.Match[str]]:
    runs = list(_HIDDEN.finditer(line))
    if runs and _has_right_to_left_letter(line):
        runs = [run for run in runs if not _DIRECTION_MARKS.fullmatch(run[0])]
    return [run for run in runs if not _is_needed(line, run)]


def _has_right_to_left_letter(line: str) -> bool:
    letters = filter(str.isalpha, line)
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in letters)


def _is_needed(line: str, run: re.Match[str]) -> bool:
    use = _compile_needed_uses().match(line, run.start())
    return use is not None and use.end() == run.end()


@cache
def _compile_needed_uses() -> "regex.Pattern[str]":
    import regex

    return regex.compile("|".join(_NEEDED), regex.VERSION1)


def _describe_runs(line: int, runs: list[re.Match[str]]) -> Problem:
    characters = dict.fromkeys(character for run in runs for character in run[0])
    names = [f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip() for each in characters]
    message = (
        f"this line has characters that a model reads and a person cannot see: {some(names, 2)}"
    )
    hint = "delete them, or type the line again; they can hide or reorder an instruction"
    place = Place(line, runs[0].start() + 1, runs[0].end() + 1)
    return make_warning(Code.HIDDEN_CHARACTER, message, hint, place)
