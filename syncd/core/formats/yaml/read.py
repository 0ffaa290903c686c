"""Builds JSON values from YAML events: YAML 1.2 core, with anchors and merge keys."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from yaml import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from syncd.base.codes import Code
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import MAX_PROBLEMS, Place, Problem, Unreadable
from syncd.core.formats.scalars import read_plain
from syncd.core.formats.schema_shape import FREE, Shape
from syncd.core.formats.yaml.events import (
    MAX_CASES_EVENTS,
    MAX_EVENTS,
    MAX_NESTING,
    Event,
    locate_event,
    parse_events,
    refuse_event,
    too_deep,
)

MAX_ALIASED_VALUES = 100_000
MAX_ALIASED_TEXT = 8 * 1024 * 1024

_TAG_PREFIX = "tag:yaml.org,2002:"
_COLLECTION_TAGS = (None, "!", _TAG_PREFIX + "map", _TAG_PREFIX + "seq")
_TYPES_BY_TAG: dict[str, tuple[type, ...]] = {
    _TAG_PREFIX + "int": (int,),
    _TAG_PREFIX + "float": (float, int),
    _TAG_PREFIX + "bool": (bool,),
    _TAG_PREFIX + "null": (type(None),),
}


class ValuePlace(NamedTuple):
    """Where a value starts in its file, and where its key is if it has one."""

    key: Place | None
    value: Place
    is_scalar: bool


class ValueEvents(NamedTuple):
    """The event with which a value starts, and that of its key if it has one."""

    key: Event
    value: Event


def read_yaml(text: str, shape: Shape = FREE, limit: int = MAX_EVENTS) -> tuple[Any, list[Problem]]:
    """Return the value and its duplicate keys. Raises Unreadable where there is no value."""
    builder = _Builder(parse_events(text, limit))
    return builder.build_document(shape), builder.problems


def read_cell(text: str, shape: Shape = FREE) -> tuple[Any, list[Problem]]:
    """Read the YAML inside one value of a file.

    It may have no aliases, or every cell would get a whole file's allowance of them.
    """
    events = parse_events(text)
    for event in events:
        if type(event) is AliasEvent:
            message = "a cell cannot hold a YAML alias"
            raise refuse_event(event, message, "write the value out", Code.TOO_LARGE)
    builder = _Builder(events)
    return builder.build_document(shape), builder.problems


def locate_values(text: str) -> dict[KeyPath, ValuePlace]:
    """Return where each value is. One that came through an alias is where its anchor is."""
    places = {}
    for pointer, (key, value) in read_with_events(text)[1].items():
        key_place = locate_event(key) if key else None
        is_scalar = type(value) is ScalarEvent
        places[pointer] = ValuePlace(key_place, locate_event(value), is_scalar)
    return places


def read_with_events(text: str, shape: Shape = FREE) -> tuple[Any, dict[KeyPath, ValueEvents]]:
    """Return the value, and the events of all that is in it. Raises Unreadable."""
    locator = _Locator()
    value = _Builder(parse_events(text, MAX_CASES_EVENTS), locator).build_document(shape)
    return value, locator.places


class _Locator:
    """Notes where each value is, while a document is built."""

    def __init__(self) -> None:
        self.places: dict[KeyPath, ValueEvents] = {}
        self._children: dict[KeyPath, list[KeyPath]] = {}

    def add(self, pointer: KeyPath, key: Event | None, value: Event) -> None:
        if pointer in self.places:
            return
        self.places[pointer] = ValueEvents(key, value)
        self._children.setdefault(pointer[:-1], []).append(pointer)

    def forget(self, pointer: KeyPath) -> None:
        """Drop a value that a later key overrides, with everything inside it."""
        self.places.pop(pointer, None)
        for child in self._children.pop(pointer, ()):
            self.forget(child)


class _Builder:
    """Builds the value of one document from its events.

    An alias is built again from its anchor's events, so each use is a copy in its own shape.
    """

    def __init__(self, events: list[Event], locator: _Locator | None = None) -> None:
        self.problems: list[Problem] = []
        self._events = events
        self._unread: Iterator[Event] = iter(events)
        self._locator = locator
        self._anchors: dict[str, Event] = {}
        self._alias_targets: dict[Event, Event] = {}
        self._open_aliases: list[Event] = []  # Those that are being followed, outermost first.
        self._aliased_values = 0
        self._aliased_text = 0

    def build_document(self, shape: Shape) -> Any:
        return self._build_value(next(self._unread), shape, (), None) if self._events else None

    def _build_value(self, event: Event, shape: Shape, pointer: KeyPath, key: Event | None) -> Any:
        """Build the value that starts with `event`, and read on to its end."""
        kind = type(event)
        if kind is AliasEvent:
            return self._follow_alias(event, shape, pointer, key)
        if self._open_aliases:
            self._count_aliased(event, pointer)
        elif event.anchor is not None:
            self._anchors[event.anchor] = event
        if self._locator:
            self._locator.add(pointer, key, event)

        if kind is ScalarEvent:
            return _read_scalar(event, shape, key)
        if event.tag not in _COLLECTION_TAGS:
            raise _refuse_tag(event)
        if kind is MappingStartEvent:
            return self._build_map(shape, pointer)
        return self._build_list(shape, pointer)

    def _build_list(self, shape: Shape, pointer: KeyPath) -> list[Any]:
        items: list[Any] = []
        for event in self._unread:
            if type(event) is SequenceEndEvent:
                break
            items.append(self._build_value(event, shape.items, (*pointer, len(items)), None))
        return items

    def _build_map(self, shape: Shape, pointer: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        own_keys: dict[str, Event] = {}
        unread = self._unread
        for event in unread:
            if type(event) is MappingEndEvent:
                break
            key_event = self._read_key(event)
            key = key_event.value
            if key == "<<" and type(event) is ScalarEvent and event.implicit[0]:
                self._merge_into(mapping, event, shape, pointer)
                continue
            if key in own_keys:
                self._report_duplicate(key, own_keys[key], event)
            own_keys[key] = event
            if self._locator and key in mapping:
                self._locator.forget((*pointer, key))
            value_shape = shape.keys.get(key, shape.others)
            mapping[key] = self._build_value(next(unread), value_shape, (*pointer, key), key_event)
        return mapping

    def _read_key(self, event: Event) -> Event:
        if type(event) is AliasEvent:
            event = self._find_anchor(event)
            self._count_aliased(event, ())
        elif self._open_aliases:
            self._count_aliased(event, ())
        elif event.anchor is not None:
            self._anchors[event.anchor] = event
        if type(event) is not ScalarEvent:
            message = "a key must be text, not a list or a map"
            raise refuse_event(event, message, "quote text that starts with { or [")
        return event

    def _merge_into(
        self, mapping: dict[str, Any], merge_key: Event, shape: Shape, pointer: KeyPath
    ) -> None:
        """Add the keys that the maps after a `<<` have and `mapping` lacks."""
        first = next(self._unread)
        starts: Iterable[Event] = [first]
        if type(first) is SequenceStartEvent:
            starts = takewhile(lambda event: type(event) is not SequenceEndEvent, self._unread)
        sources = [self._build_value(start, shape, pointer, None) for start in starts]
        for source in sources:
            if not isinstance(source, dict):
                message = "`<<` merges a map or a list of maps"
                raise refuse_event(merge_key, message, "write `<<: *name` for an anchored map")
            for key, value in source.items():
                mapping.setdefault(key, value)

    def _follow_alias(self, alias: Event, shape: Shape, pointer: KeyPath, key: Event | None) -> Any:
        if alias in self._open_aliases:
            message = f"`*{alias.anchor}` is inside the value that it names"
            raise refuse_event(alias, message, "a value cannot hold itself")
        if len(self._open_aliases) > MAX_NESTING:
            raise too_deep(locate_event(alias))
        after_alias = self._unread
        self._unread = self._replay_from(self._find_anchor(alias))
        self._open_aliases.append(alias)
        value = self._build_value(next(self._unread), shape, pointer, key)
        self._open_aliases.pop()
        self._unread = after_alias
        return value

    def _find_anchor(self, alias: Event) -> Event:
        # An anchor's name can be used again later, so an alias keeps the meaning that it first had.
        if alias not in self._alias_targets:
            if alias.anchor not in self._anchors:
                hint = (
                    f"put `&{alias.anchor}` on an earlier value, or quote text that starts with *"
                )
                raise refuse_event(alias, f"`*{alias.anchor}` names no anchor", hint)
            self._alias_targets[alias] = self._anchors[alias.anchor]
        return self._alias_targets[alias]

    def _replay_from(self, anchored: Event) -> Iterator[Event]:
        for index in range(self._anchor_indexes[anchored], len(self._events)):
            yield self._events[index]

    @cached_property
    def _anchor_indexes(self) -> dict[Event, int]:
        numbered = enumerate(self._events)
        return {event: index for index, event in numbered if getattr(event, "anchor", None)}

    def _count_aliased(self, event: Event, pointer: KeyPath) -> None:
        """Count a value that an alias repeats, and refuse the document if there are too many."""
        self._aliased_values += 1
        self._aliased_text += len(getattr(event, "value", ""))
        if len(pointer) > MAX_NESTING:
            raise too_deep(locate_event(event))
        if self._aliased_values > MAX_ALIASED_VALUES or self._aliased_text > MAX_ALIASED_TEXT:
            alias = self._open_aliases[0] if self._open_aliases else event
            limits = f"{MAX_ALIASED_VALUES:,} values or {MAX_ALIASED_TEXT // 2**20} MiB"
            message = f"aliases expand to more than {limits}"
            raise refuse_event(alias, message, "use fewer aliases of aliases", Code.TOO_LARGE)

    def _report_duplicate(self, key: str, first: Event, second: Event) -> None:
        if self._open_aliases or len(self.problems) >= MAX_PROBLEMS:
            return
        message = f"`{key}` is already set on line {locate_event(first).line}"
        hint = "keep one of the two"
        self.problems.append(Problem(Code.DUPLICATE_KEY, message, hint, place=locate_event(second)))


def _read_scalar(event: Event, shape: Shape, key: Event | None) -> Any:
    if event.tag is not None:
        return _read_tagged(event)
    spelling = event.value
    if not event.implicit[0]:  # It is quoted, or a block.
        return spelling
    value = read_plain(spelling)
    # `parent: null` means no value, but `keywords: [null]` means the word.
    if shape.wants_text and (value is not None or (key is None and spelling)):
        return spelling
    return value


def _read_tagged(event: Event) -> Any:
    if event.tag in ("!", _TAG_PREFIX + "str"):
        return event.value
    if event.tag not in _TYPES_BY_TAG:
        raise _refuse_tag(event)
    value = read_plain(event.value)
    if type(value) not in _TYPES_BY_TAG[event.tag]:
        message = f"`{event.value}` is no !!{event.tag.removeprefix(_TAG_PREFIX)}"
        raise refuse_event(event, message, "remove the tag")
    return value


def _refuse_tag(event: Event) -> Unreadable:
    tag = event.tag.replace(_TAG_PREFIX, "!!")
    hint = "remove it, or quote text that starts with !; in a condition, write `not`"
    return refuse_event(event, f"the tag `{tag}` is not supported", hint)
