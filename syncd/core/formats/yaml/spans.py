"""Where each value of a YAML text starts and ends. This uses the loader's parser, so both read a file alike."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import yaml

from syncd.core.formats.yaml.events import document_events

Pointer = tuple[str | int, ...]

_CLOSES: tuple[type, ...] = (yaml.MappingEndEvent, yaml.SequenceEndEvent)
_COMMENT = re.compile(r"#.*")
_KEEPS_BLANK_LINES = re.compile(r"[^|>]*[|>]\d?\+")


class Node(NamedTuple):
    kind: Literal["map", "list", "other"]  # `other` can only be replaced whole
    start: int
    end: int
    event: Any
    keys: tuple["Node", ...] = ()
    values: tuple["Node", ...] = ()

    @property
    def names(self) -> list[str | None]:
        return [getattr(key.event, "value", None) for key in self.keys]

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def style(self) -> str:
        """A scalar's quote or block sign, if it has one."""
        return getattr(self.event, "style", None) or ""

    def place_of(self, part: str | int) -> int:
        return part if isinstance(part, int) else self.names.index(part)

    def start_of(self, place: int) -> int:
        return (self.keys or self.values)[place].start

    def scalars(self) -> Iterator["Node"]:
        if isinstance(self.event, yaml.ScalarEvent):
            yield self
        for child in (*self.keys, *self.values):
            yield from child.scalars()


def parse(text: str) -> Node:
    events = iter(document_events(text))
    return _node(text, next(events), events)


def comments_in(text: str, root: Node, start: int, end: int) -> list[str]:
    """The comments that begin in a stretch of the text. A `#` inside a scalar is none."""
    gaps, at = [], start
    for scalar in sorted(root.scalars(), key=lambda node: node.start):
        if scalar.end > start and scalar.start < end:
            header_end = (
                text.find("\n", scalar.start, scalar.end) if scalar.style in ("|", ">") else -1
            )
            gaps.append(text[at : max(scalar.start, header_end)])
            at = scalar.end
    return [comment for gap in (*gaps, text[at:end]) for comment in _COMMENT.findall(gap)]


def _node(text: str, event: Any, events: Iterator[Any]) -> Node:
    start, end = event.start_mark.index, event.end_mark.index
    if not isinstance(event, yaml.CollectionStartEvent):
        if getattr(event, "style", None) in ("|", ">"):
            written = text[start:end]
            kept = (
                written.removesuffix("\n")
                if _KEEPS_BLANK_LINES.match(written)
                else re.sub(r"\n[ \n]*\Z", "", written)
            )
            end = start + len(kept)
        return Node("other", start, end, event)
    children = []
    while type(following := next(events)) not in _CLOSES:
        children.append(_node(text, following, events))
    # The parser ends a block at the next key, past the comments that belong to that key.
    has_bracket = event.flow_style and following.end_mark.index > following.start_mark.index
    end = following.end_mark.index if has_bracket else children[-1].end
    if isinstance(event, yaml.SequenceStartEvent):
        return Node("list", start, end, event, (), tuple(children))
    is_bare_pair = event.flow_style and not has_bracket  # as in [key: value]
    return Node(
        "other" if is_bare_pair else "map",
        start,
        end,
        event,
        tuple(children[::2]),
        tuple(children[1::2]),
    )
