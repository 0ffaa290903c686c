"""Builds JSON values from YAML events: YAML 1.2 core, with anchors and merge keys."""

from typing import Any, NamedTuple

import yaml

from syncd.base.codes import Code
from syncd.core.formats.problems import MOST_PROBLEMS, Problem, Unreadable
from syncd.core.formats.scalars import read_plain
from syncd.core.formats.schema_shape import FREE, Shape
from syncd.core.formats.yaml.events import MAX_NESTING, document_events, place_of, too_deep

MAX_ALIASED_VALUES = 100_000
MAX_ALIASED_TEXT = 8 * 1024 * 1024

_CORE = "tag:yaml.org,2002:"
_TAGGED: dict[str, tuple[type, ...]] = {
    _CORE + "int": (int,),
    _CORE + "float": (float, int),
    _CORE + "bool": (bool,),
    _CORE + "null": (type(None),),
}

Place = tuple[int, int, int]
_Pointer = tuple[str | int, ...]


class Spot(NamedTuple):
    key: Place | None
    value: Place
    is_scalar: bool


def read_yaml(text: str, shape: Shape = FREE) -> tuple[Any, list[Problem]]:
    """The value, and the duplicate keys in it. Raises Unreadable where there is no value to give."""
    builder = _Builder(document_events(text), None)
    return builder.document(shape), builder.problems


def read_cell(text: str, shape: Shape = FREE) -> tuple[Any, list[Problem]]:
    """For YAML inside one value of a file. It has no aliases, or every cell would get a whole file's allowance."""
    events = document_events(text)
    if alias := next((event for event in events if type(event) is yaml.AliasEvent), None):
        raise _refuse(alias, "a cell cannot hold a YAML alias", "write the value out", "too-large")
    builder = _Builder(events, None)
    return builder.document(shape), builder.problems


def spots_in(text: str) -> dict[_Pointer, Spot]:
    """Where each value stands. A value that came through an alias stands where its anchor does."""
    spots: dict[_Pointer, Spot] = {}
    _Builder(document_events(text), spots).document(FREE)
    return spots


def _refuse(event: Any, message: str, hint: str, code: str = "yaml-syntax") -> Unreadable:
    return Unreadable(Problem(code, message, hint, place=place_of(event)))


class _Builder:
    """An alias is built again from its anchor's events, so each use gets its own copy in its own shape."""

    def __init__(self, events: list[Any], spots: dict[_Pointer, Spot] | None) -> None:
        self.problems: list[Problem] = []
        self._events = events
        self._spots = spots
        self._inside: dict[_Pointer, list[_Pointer]] = {}
        self._at = 0
        self._anchors: dict[str, int] = {}
        self._targets: dict[int, int] = {}
        self._following: list[int] = []
        self._aliased_values = 0
        self._aliased_text = 0

    def document(self, shape: Shape) -> Any:
        return self._value(shape, (), None) if self._events else None

    def _value(self, shape: Shape, pointer: _Pointer, key: Any) -> Any:
        event = self._events[self._at]
        self._at += 1
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event, shape, pointer, key)
        if self._following:
            self._count_aliased(event, pointer)
        elif event.anchor is not None:
            self._anchors[event.anchor] = self._at - 1
        if self._spots is not None and pointer not in self._spots:
            self._spots[pointer] = Spot(
                key and place_of(key), place_of(event), kind is yaml.ScalarEvent
            )
            self._inside.setdefault(pointer[:-1], []).append(pointer)
        if kind is yaml.ScalarEvent:
            if event.tag is not None:
                return _tagged(event)
            if not event.implicit[0]:
                return event.value
            value = read_plain(event.value)
            # `parent: null` means no value, but `keywords: [null]` means the word.
            if shape.wants_text and (value is not None or (key is None and event.value)):
                return event.value
            return value
        if event.tag not in (None, "!", _CORE + "map", _CORE + "seq"):
            raise _unknown_tag(event)
        if kind is yaml.MappingStartEvent:
            return self._mapping(shape, pointer)
        items: list[Any] = []
        while type(self._events[self._at]) is not yaml.SequenceEndEvent:
            items.append(self._value(shape.items, (*pointer, len(items)), None))
        self._at += 1
        return items

    def _mapping(self, shape: Shape, pointer: _Pointer) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        seen: dict[str, Any] = {}
        while type(event := self._events[self._at]) is not yaml.MappingEndEvent:
            key = self._key(event)
            if key == "<<" and type(event) is yaml.ScalarEvent and event.implicit[0]:
                for name, value in self._merged(event, shape, pointer).items():
                    mapping.setdefault(name, value)
                continue
            if key in seen:
                self._duplicate(key, seen[key], event)
            seen[key] = event
            if self._spots is not None and key in mapping:
                self._forget((*pointer, key))
            mapping[key] = self._value(shape.keys.get(key, shape.others), (*pointer, key), event)
        self._at += 1
        return mapping

    def _key(self, event: Any) -> str:
        self._at += 1
        if type(event) is yaml.AliasEvent:
            event = self._events[self._target(event)]
            self._count_aliased(event, ())
        elif self._following:
            self._count_aliased(event, ())
        elif event.anchor is not None:
            self._anchors[event.anchor] = self._at - 1
        if type(event) is not yaml.ScalarEvent:
            raise _refuse(
                event,
                "a key must be text, not a list or a map",
                "quote text that starts with { or [",
            )
        return str(event.value)

    def _merged(self, event: Any, shape: Shape, pointer: _Pointer) -> dict[str, Any]:
        several = type(self._events[self._at]) is yaml.SequenceStartEvent
        sources = []
        if several:
            self._at += 1
            while type(self._events[self._at]) is not yaml.SequenceEndEvent:
                sources.append(self._value(shape, pointer, None))
            self._at += 1
        else:
            sources.append(self._value(shape, pointer, None))
        merged: dict[str, Any] = {}
        for source in sources:
            if not isinstance(source, dict):
                raise _refuse(
                    event,
                    "`<<` merges a map or a list of maps",
                    "write `<<: *name` for an anchored map",
                )
            merged |= {name: value for name, value in source.items() if name not in merged}
        return merged

    def _target(self, event: Any) -> int:
        # An anchor's name can be used again later, so an alias keeps the meaning that it had when first read.
        if self._at not in self._targets:
            if event.anchor not in self._anchors:
                hint = (
                    f"put `&{event.anchor}` on an earlier value, or quote text that starts with *"
                )
                raise _refuse(event, f"`*{event.anchor}` names no anchor", hint)
            self._targets[self._at] = self._anchors[event.anchor]
        return self._targets[self._at]

    def _alias(self, event: Any, shape: Shape, pointer: _Pointer, key: Any) -> Any:
        resume = self._at
        if resume in self._following:
            raise _refuse(
                event,
                f"`*{event.anchor}` is inside the value that it names",
                "a value cannot hold itself",
            )
        if len(self._following) > MAX_NESTING:
            raise too_deep(place_of(event))
        self._at = self._target(event)
        self._following.append(resume)
        value = self._value(shape, pointer, key)
        self._following.pop()
        self._at = resume
        return value

    def _count_aliased(self, event: Any, pointer: _Pointer) -> None:
        self._aliased_values += 1
        self._aliased_text += len(getattr(event, "value", ""))
        if len(pointer) > MAX_NESTING:
            raise too_deep(place_of(event))
        if self._aliased_values > MAX_ALIASED_VALUES or self._aliased_text > MAX_ALIASED_TEXT:
            alias = self._events[self._following[0] - 1] if self._following else event
            limits = f"{MAX_ALIASED_VALUES:,} values or {MAX_ALIASED_TEXT // 2**20} MiB"
            raise _refuse(
                alias,
                f"aliases expand to more than {limits}",
                "use fewer aliases of aliases",
                "too-large",
            )

    def _duplicate(self, key: str, first: Any, again: Any) -> None:
        if not self._following and len(self.problems) < MOST_PROBLEMS:
            message = f"`{key}` is already set on line {first.start_mark.line + 1}"
            self.problems.append(
                Problem(Code.DUPLICATE_KEY, message, "keep one of the two", place=place_of(again))
            )

    def _forget(self, pointer: _Pointer) -> None:
        assert self._spots is not None
        self._spots.pop(pointer, None)
        for inner in self._inside.pop(pointer, ()):
            self._forget(inner)


def _tagged(event: Any) -> Any:
    if event.tag in ("!", _CORE + "str"):
        return event.value
    if event.tag not in _TAGGED:
        raise _unknown_tag(event)
    value = read_plain(event.value)
    if type(value) not in _TAGGED[event.tag]:
        raise _refuse(
            event, f"`{event.value}` is no !!{event.tag.removeprefix(_CORE)}", "remove the tag"
        )
    return value


def _unknown_tag(event: Any) -> Unreadable:
    tag = event.tag.replace(_CORE, "!!")
    hint = "remove it, or quote text that starts with !; in a condition, write `not`"
    return _refuse(event, f"the tag `{tag}` is not supported", hint)
