"""Parses a text into the events of its one YAML document."""

from itertools import islice
from typing import Any

import yaml

from syncd.base.codes import Code
from syncd.core.formats.problems import MAKE_SMALLER, Place, Problem, Unreadable
from syncd.core.formats.yaml.syntax_messages import (
    describe_bad_character,
    describe_syntax_error,
    find_merge_conflict,
    is_noticed_late,
)

MAX_NESTING = 64
MAX_EVENTS = 250_000
MAX_CASES_EVENTS = 2_000_000  # Room for 50,000 cases with six assertions each.

OPENING_EVENTS: tuple[type, ...] = (yaml.MappingStartEvent, yaml.SequenceStartEvent)
CLOSING_EVENTS: tuple[type, ...] = (yaml.MappingEndEvent, yaml.SequenceEndEvent)

Event = Any  # One of PyYAML's, whose type stubs lack most of their attributes.

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def parse_events(text: str, limit: int = MAX_EVENTS) -> list[Event]:
    """Return the events of a file's one document, or none if it is empty. Raises Unreadable.

    A stray `---` at either end does no harm.
    """
    try:
        documents = [events for events in _split_documents(text, limit) if not _is_blank(events)]
    except UnicodeEncodeError:  # Half of a character, as a text inside JSON may hold.
        raise Unreadable(describe_bad_character(text)) from None
    except yaml.YAMLError as error:
        raise _refuse_syntax(text, error) from None
    if len(documents) > 1:
        message = "a second YAML document starts here"
        hint = "a file holds one definition; move this one to a file of its own"
        raise refuse_event(documents[1][0], message, hint)
    return documents[0] if documents else []


def locate_event(event: Event) -> Place:
    start = event.start_mark
    end = event.end_mark
    end_column = end.column + 1 if end.line == start.line else 0
    return Place(start.line + 1, start.column + 1, end_column)


def refuse_event(
    event: Event, message: str, hint: str, code: Code = Code.YAML_SYNTAX
) -> Unreadable:
    return Unreadable(Problem(code, message, hint, place=locate_event(event)))


def too_deep(place: Place) -> Unreadable:
    message = f"values nest more than {MAX_NESTING} deep"
    return Unreadable(Problem(Code.TOO_LARGE, message, "flatten them", place=place))


def _split_documents(text: str, limit: int) -> list[list[Event]]:
    documents: list[list[Event]] = []
    events: list[Event] = []
    depth = 0
    unread = iter(_Loader(text).get_event, None)
    for event in islice(unread, limit):
        kind = type(event)
        if kind is yaml.ScalarEvent or kind is yaml.AliasEvent:
            events.append(event)
        elif kind in OPENING_EVENTS:
            events.append(event)
            depth += 1
            if depth > MAX_NESTING:
                raise too_deep(locate_event(event))
        elif kind in CLOSING_EVENTS:
            events.append(event)
            depth -= 1
        elif kind is yaml.DocumentEndEvent:
            documents.append(events)
            events = []
    excess = next(unread, None)
    if excess:
        message = f"the file has more than {limit:,} keys, values and brackets"
        raise refuse_event(excess, message, MAKE_SMALLER, Code.TOO_LARGE)
    return documents


def _is_blank(events: list[Event]) -> bool:
    return len(events) == 1 and getattr(events[0], "value", None) == "" and events[0].implicit[0]


def _refuse_syntax(text: str, error: yaml.YAMLError) -> Unreadable:
    conflict = find_merge_conflict(text)
    if conflict:
        return Unreadable(conflict)
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return Unreadable(describe_bad_character(text))
    message = f"{error.problem} {error.context or ''}".strip()
    mark = error.problem_mark
    if "nesting depth" in message:  # The parser has a limit of its own.
        return too_deep(Place(mark.line + 1, mark.column + 1))
    if error.context_mark and is_noticed_late(message):
        mark = error.context_mark
    return Unreadable(describe_syntax_error(text, message, mark.line, mark.column))
