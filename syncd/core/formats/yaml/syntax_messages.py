"""Puts the YAML parser's errors in words that say what to change."""

import re

from syncd.base.codes import Code
from syncd.core.formats.problems import Place, Problem
from syncd.core.formats.text import place_after

_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_CONFLICT = re.compile(r"^<{7} .*\n(?s:.*?)^={7}$", re.MULTILINE)
_MAX_CONFLICT_MARKERS = 100  # The search scans the rest of the file from each one.
_COMMON_MISTAKE = re.compile(
    r"\A\s*(?P<fence>```)"
    r"|^ *(?:- )?[\w.-]+:(?P<no_break_space>\xa0)"
    r"|^ *- [\w-]+\n +(?P<key_under_name>[\w-]+: ).*\Z",
    re.MULTILINE,
)
_MISTAKE_WORDS = {
    "fence": ("the file starts with a Markdown code fence", "remove the lines with ```"),
    "no_break_space": ("a no-break space follows this colon", "replace it with a plain space"),
    "key_under_name": (
        "the item above is a bare name, so it cannot take keys",
        "give that name a key, as in `- directive: NAME`",
    ),
}
# By a phrase of the parser's message, spelt as it spells it. The first that is found counts.
_HINTS = {
    "flow node": "close the [ or {, and quote text that starts with a sign",
    "mapping values are not allowed": (
        "quote text that holds `: `, or line this key up with its neighbours"
    ),
    "cannot start any token": "quote text that starts with this character",
    "unknown escape": "a backslash is special in double quotes; use single quotes",
    "hexdecimal number": "a backslash is special in double quotes; use single quotes",
    "quoted scalar": "close the quote",
    "flow sequence": "close the list with `]`, and quote items that hold , [ ] { } or ?",
    "flow mapping": "close the map with `}`, and quote values that hold , [ ] { } or ?",
    "expected ':'": "write `key: value`, or indent this line if it continues the text above",
    "block mapping": (
        "line this up with the keys above it; if the value starts with a quote, quote all of it"
    ),
    "block collection": "line this up with the list items above it",
    "an alias": "quote text that starts with *",
    "an anchor": "quote text that starts with &",
}


def find_merge_conflict(text: str) -> Problem | None:
    if text.count("<<<<<<< ") >= _MAX_CONFLICT_MARKERS:
        return None
    conflict = _CONFLICT.search(text)
    if conflict is None:
        return None
    line = place_after(text[: conflict.start()]).line
    message = "a merge conflict is still in the file"
    return _make_problem(message, "keep one side and delete the markers", Place(line, 1, 8))


def describe_bad_character(text: str) -> Problem:
    match = _FORBIDDEN.search(text)
    if match is None:
        return _make_problem("YAML does not allow a character", "delete it", place_after(""))
    message = f"YAML does not allow the control character U+{ord(match[0]):04X}"
    return _make_problem(message, "delete it", place_after(text[: match.start()]))


def is_noticed_late(message: str) -> bool:
    """Return whether an error is noticed far from its cause, which is where its construct began."""
    if "escape" in message or "hexdecimal" in message:
        return False
    return re.search("quoted scalar|simple key|flow (sequence|mapping)", message) is not None


def describe_syntax_error(text: str, message: str, line_index: int, column_index: int) -> Problem:
    """Explain what the parser said of one place, which it counts from 0."""
    lines = text.split("\n")
    mistake = _COMMON_MISTAKE.search("\n".join(lines[: line_index + 1]))
    if mistake:
        name = str(mistake.lastgroup)
        message, hint = _MISTAKE_WORDS[name]
        return _make_problem(message, hint, place_after(text[: mistake.start(name)]))

    if "".join(lines[line_index:]).strip():
        place = Place(line_index + 1, column_index + 1, column_index + 2)
    else:
        place = place_after(text.rstrip()[:-1])  # The file ends too soon: mark its last character.

    line = lines[line_index] if line_index < len(lines) else ""
    indent = line.removesuffix(line.lstrip())
    if "\t" in indent or "\xa0" in indent:
        character = "a tab" if "\t" in indent else "a no-break space"
        message = f"this line is indented with {character}"
        place = Place(place.line, 1, len(indent) + 1)
        return _make_problem(message, "indent with plain spaces", place)
    return _make_problem(message, _choose_hint(message), place)


def _choose_hint(message: str) -> str:
    for phrase, hint in _HINTS.items():
        if phrase in message:
            return hint
    return "check the quotes and indentation here"


def _make_problem(message: str, hint: str, place: Place) -> Problem:
    return Problem(Code.YAML_SYNTAX, message, hint, place=place)
