"""The events of one YAML document, with syntax errors put in words that say what to change."""

import re
from itertools import islice
from typing import Any

import yaml

from syncd.base.codes import Code
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import place_after

MAX_NESTING = 64
MAX_EVENTS = 250_000

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_OPENS = (yaml.MappingStartEvent, yaml.SequenceStartEvent)
_CLOSES = (yaml.MappingEndEvent, yaml.SequenceEndEvent)
_FORBIDDEN = re.compile("[^\t\n\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_CONFLICT = re.compile(r"^<{7} .*\n(?s:.*?)^={7}$", re.MULTILINE)
_ODD = re.compile(
    r"\A\s*(?P<fence>```)|^ *(?:- )?[\w.-]+:(?P<space>\xa0)|^ *- [\w-]+\n +(?P<short>[\w-]+: ).*\Z",
    re.MULTILINE,
)
_ODD_WORDS = {
    "fence": ("the file starts with a Markdown code fence", "remove the lines with ```"),
    "space": ("a no-break space follows this colon", "replace it with a plain space"),
    "short": (
        "the item above is a bare name, so it cannot take keys",
        "give that name a key, as in `- directive: NAME`",
    ),
}
_HINTS = {
    "flow node": "close the [ or {, and quote text that starts with a sign",
    "mapping values are not allowed": "quote text that holds `: `, or line this key up with its neighbours",
    "cannot start any token": "quote text that starts with this character",
    "unknown escape": "a backslash is special in double quotes; use single quotes",
    "hexdecimal number": "a backslash is special in double quotes; use single quotes",
    "quoted scalar": "close the quote",
    "flow sequence": "close the list with `]`, and quote items that hold , [ ] { } or ?",
    "flow mapping": "close the map with `}`, and quote values that hold , [ ] { } or ?",
    "expected ':'": "write `key: value`, or indent this line if it continues the text above",
    "block mapping": "line this up with the keys above it; if the value starts with a quote, quote all of it",
    "block collection": "line this up with the list items above it",
    "an alias": "quote text that starts with *",
    "an anchor": "quote text that starts with &",
}


def place_of(event: Any) -> tuple[int, int, int]:
    """Line, column and end column, from 1. The end column is 0 where the event runs past its first line."""
    start, end = event.start_mark, event.end_mark
    return start.line + 1, start.column + 1, end.column + 1 if end.line == start.line else 0


def document_events(text: str) -> list[Any]:
    """The events of the file's one document; none for an empty file. A stray `---` at either end does no harm."""
    documents = [events for events in _documents(text) if not _is_blank(events)]
    if len(documents) > 1:
        hint = "a file holds one definition; move this one to a file of its own"
        place = place_of(documents[1][0])
        raise Unreadable(
            Problem(Code.YAML_SYNTAX, "a second YAML document starts here", hint, place=place)
        )
    return documents[0] if documents else []


def _is_blank(events: list[Any]) -> bool:
    return len(events) == 1 and getattr(events[0], "value", None) == "" and events[0].implicit[0]


def _documents(text: str) -> list[list[Any]]:
    documents: list[list[Any]] = []
    events: list[Any] = []
    depth = 0
    try:
        unread = iter(_Loader(text).get_event, None)
        for event in islice(unread, MAX_EVENTS):
            kind = type(event)
            if kind is yaml.ScalarEvent or kind is yaml.AliasEvent:
                events.append(event)
            elif kind in _OPENS:
                events.append(event)
                depth += 1
                if depth > MAX_NESTING:
                    raise too_deep(place_of(event))
            elif kind in _CLOSES:
                events.append(event)
                depth -= 1
            elif kind is yaml.DocumentEndEvent:
                documents.append(events)
                events = []
        if beyond := next(unread, None):
            message = f"the file has more than {MAX_EVENTS:,} keys, values and brackets"
            raise Unreadable(Problem(Code.TOO_LARGE, message, "split it", place=place_of(beyond)))
    except yaml.YAMLError as error:
        raise Unreadable(_syntax_problem(text, error)) from None
    return documents


def too_deep(place: tuple[int, int, int]) -> Unreadable:
    message = f"values nest more than {MAX_NESTING} deep"
    return Unreadable(Problem(Code.TOO_LARGE, message, "flatten them", place=place))


def _syntax_problem(text: str, error: yaml.YAMLError) -> Problem:
    def problem(message: str, hint: str, place: tuple[int, int, int]) -> Problem:
        return Problem(Code.YAML_SYNTAX, message, hint, place=place)

    if text.count("<<<<<<< ") < 100 and (conflict := _CONFLICT.search(text)):
        number = place_after(text[: conflict.start()])[0]
        return problem(
            "a merge conflict is still in the file",
            "keep one side and delete the markers",
            (number, 1, 8),
        )
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        found = _FORBIDDEN.search(text)
        what = f"the control character U+{ord(found.group()):04X}" if found else "a character"
        return problem(
            f"YAML does not allow {what}",
            "delete it",
            place_after(text[: found.start() if found else 0]),
        )
    message = f"{error.problem} {error.context or ''}".strip()
    mark = error.problem_mark
    if "nesting depth" in message:
        return too_deep((mark.line + 1, mark.column + 1, 0)).problem
    # These are noticed far from their cause, which is where the construct began.
    if error.context_mark and re.search(
        "quoted scalar|simple key|flow (sequence|mapping)", message
    ):
        mark = mark if "escape" in message or "hexdecimal" in message else error.context_mark
    if odd := _ODD.search("\n".join(text.split("\n")[: mark.line + 1])):
        message, hint = _ODD_WORDS[str(odd.lastgroup)]
        return problem(message, hint, place_after(text[: odd.start(str(odd.lastgroup))]))
    place = (mark.line + 1, mark.column + 1, mark.column + 2)
    if not "".join(text.split("\n")[mark.line :]).strip():
        place = place_after(text.rstrip()[:-1])
    line = "".join(text.split("\n")[mark.line : mark.line + 1])
    indent = line[: len(line) - len(line.lstrip())]
    if "\t" in indent or "\xa0" in indent:
        kind = "a tab" if "\t" in indent else "a no-break space"
        return problem(
            f"this line is indented with {kind}",
            "indent with plain spaces",
            (place[0], 1, len(indent) + 1),
        )
    hint = next(
        (hint for sign, hint in _HINTS.items() if sign in message),
        "check the quotes and indentation here",
    )
    return problem(message, hint, place)
