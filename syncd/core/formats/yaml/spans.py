"""Where each value of a YAML text starts and ends.

This uses the reader's parser, so that both take a file the same way.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import yaml

from syncd.core.formats.yaml.events import CLOSING_EVENTS, Event, parse_events

_BLOCK_STYLES = ("|", ">")
_COMMENT = re.compile(r"#.*")
_KEEPS_BLANK_LINES = re.compile(r"[^|>]*[|>]\d?\+")


class Node(NamedTuple):
    """One value, and the offsets in the text between which it lies."""

    kind: Literal["map", "list", "other"]  # An `other` can only be replaced whole.
    start: int
    end: int
    event: Event
    keys: tuple["Node", ...] = ()
    values: tuple["Node", ...] = ()

    @property
    def key_names(self) -> list[str | None]:
        return [getattr(key.event, "value", None) for key in self.keys]

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def style(self) -> str:
        """A scalar's quote or block sign, if it has one."""
        return getattr(self.event, "style", None) or ""

    @property
    def is_block_scalar(self) -> bool:
        return self.style in _BLOCK_STYLES

    def find_index(self, part: str | int) -> int:
        """Return the index of the entry that one part of a pointer names."""
        return part if isinstance(part, int) else self.key_names.index(part)

    def get_entry_start(self, index: int) -> int:
        """Return where an entry starts: at its key, if it has one."""
        return (self.keys or self.values)[index].start

    def iter_scalars(self) -> Iterator["Node"]:
        if isinstance(self.event, yaml.ScalarEvent):
            yield self
        for child in (*self.keys, *self.values):
            yield from child.iter_scalars()


def parse_nodes(text: str) -> Node:
    events = iter(parse_events(text))
    return _build_node(text, next(events), events)


def find_comments(text: str, root: Node, start: int, end: int) -> list[str]:
    """List the comments that begin in a stretch of the text. A `#` inside a scalar is none."""
    gaps = []
    gap_start = start
    for scalar in sorted(root.iter_scalars(), key=lambda node: node.start):
        if scalar.end <= start or scalar.start >= end:
            continue
        gap_end = scalar.start
        if scalar.is_block_scalar:  # A comment may follow its `|` or `>`.
            gap_end = max(gap_end, text.find("\n", scalar.start, scalar.end))
        gaps.append(text[gap_start:gap_end])
        gap_start = scalar.end
    gaps.append(text[gap_start:end])
    return [comment for gap in gaps for comment in _COMMENT.findall(gap)]


def _build_node(text: str, event: Event, events: Iterator[Event]) -> Node:
    start = event.start_mark.index
    if not isinstance(event, yaml.CollectionStartEvent):
        return Node("other", start, _find_scalar_end(text, event), event)

    children = []
    following = next(events)
    while type(following) not in CLOSING_EVENTS:
        children.append(_build_node(text, following, events))
        following = next(events)
    # The parser ends a block at the next key, past the comments that belong to that key.
    has_bracket = event.flow_style and following.end_mark.index > following.start_mark.index
    end = following.end_mark.index if has_bracket else children[-1].end

    if isinstance(event, yaml.SequenceStartEvent):
        return Node("list", start, end, event, values=tuple(children))
    is_bare_pair = event.flow_style and not has_bracket  # As in [key: value].
    keys = tuple(children[::2])
    values = tuple(children[1::2])
    return Node("other" if is_bare_pair else "map", start, end, event, keys, values)


def _find_scalar_end(text: str, event: Event) -> int:
    """Return where a scalar or an alias ends, short of the line breaks that follow a block."""
    start: int = event.start_mark.index
    end: int = event.end_mark.index
    if getattr(event, "style", None) not in _BLOCK_STYLES:
        return end
    block = text[start:end]
    if _KEEPS_BLANK_LINES.match(block):
        return start + len(block.removesuffix("\n"))
    return start + len(re.sub(r"\n[ \n]*\Z", "", block))
