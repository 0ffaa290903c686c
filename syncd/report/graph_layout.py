"""Lays out a graph in one column. Edges that skip ahead run on its right, and back on its left.

Words stand only in the nodes, so no label can cross another.
"""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from syncd.base.wording import clipped

# In pixels.
NODE_WIDTH = 330
_TITLE_HEIGHT = 32
_FIRST_BASELINE = 38
_LINE_HEIGHT = 16
_GAP = 22  # between two nodes
_LANE_WIDTH = 14
_FRAME_PADDING = 10
_TAG_CHARACTER_WIDTH = 7
_TAG_PADDING = 14

# In characters of a monospaced font.
_TITLE_LENGTH = 38
_LINE_LENGTH = 45
_TAG_LENGTH = 16


class Node(NamedTuple):
    id: str
    title: str
    lines: Sequence[str] = ()
    status: str | None = None
    is_optional: bool = False
    is_call: bool = False  # It heads the nodes of a called path.
    link: str | None = None
    tag: str | None = None  # A few words in its corner, such as who is there.
    failure_rate: float | None = None


class Group(NamedTuple):
    """Nodes that are next to each other, and get a frame."""

    first: str
    last: str


class Edge(NamedTuple):
    source: str
    target: str
    is_failure: bool = False
    is_traced: bool = False  # A counterexample goes along it.


class TextLine(NamedTuple):
    y: int
    text: str


class Box(NamedTuple):
    """A node in its place, with its words cut to fit."""

    node: Node
    y: int
    height: int
    title: str
    lines: list[TextLine]
    tag: str
    tag_width: int


class Arrow(NamedTuple):
    """An edge as two SVG paths."""

    stroke: str
    head: str
    is_failure: bool
    is_traced: bool = False


class Frame(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Drawing(NamedTuple):
    left: int
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]
    frames: list[Frame]
    node_width: int = NODE_WIDTH


class _Bundle(NamedTuple):
    """Edges of one kind that reach one row from one side. They share a lane."""

    target: int
    is_forward: bool
    is_failure: bool


class _Lanes:
    """The lanes on one side of the column, each with the rows that it is taken for."""

    def __init__(self) -> None:
        self.taken: list[set[int]] = []

    def reserve(self, rows: range) -> int:
        """Take the innermost lane that is free along `rows`, and return its number."""
        for number, taken in enumerate(self.taken):
            if taken.isdisjoint(rows):
                taken.update(rows)
                return number
        self.taken.append(set(rows))
        return len(self.taken) - 1


def lay_out(nodes: Sequence[Node], edges: Sequence[Edge], groups: Sequence[Group] = ()) -> Drawing:
    """Place the nodes in the order given. Every edge must join two of them."""
    boxes = []
    padding = 2 + _FRAME_PADDING if groups else 2
    y = padding
    for node in nodes:
        box = _place_node(node, y)
        boxes.append(box)
        y += box.height + _GAP
    height = y - _GAP + padding

    rows = {node.id: row for row, node in enumerate(nodes)}
    arrows = []
    bundles: dict[_Bundle, list[Edge]] = {}
    for edge in dict.fromkeys(edges):
        source = rows[edge.source]
        target = rows[edge.target]
        if target == source + 1:
            arrow = _draw_straight(boxes[target], is_failure=edge.is_failure)
            arrows.append(arrow._replace(is_traced=edge.is_traced))
        else:
            bundle = _Bundle(target, is_forward=target > source, is_failure=edge.is_failure)
            bundles.setdefault(bundle, []).append(edge)

    def span(bundle: _Bundle) -> range:
        ends = [bundle.target, *(rows[edge.source] for edge in bundles[bundle])]
        return range(min(ends), max(ends) + 1)

    left = _Lanes()
    right = _Lanes()
    # The shortest get the inner lanes.
    for bundle in sorted(bundles, key=lambda bundle: len(span(bundle))):
        lane = (right if bundle.is_forward else left).reserve(span(bundle))
        for edge in bundles[bundle]:
            arrow = _draw_around(boxes[rows[edge.source]], boxes[bundle.target], bundle, lane)
            arrows.append(arrow._replace(is_traced=edge.is_traced))
    arrows.sort(key=lambda arrow: arrow.is_traced)  # Those are drawn over others in their lane.

    margin = _LANE_WIDTH * (max(len(left.taken), len(right.taken)) + 1) + 4
    spans = [range(rows[group.first], rows[group.last] + 1) for group in groups]
    frames = [_place_frame(boxes, inside, spans) for inside in spans]
    return Drawing(-margin, NODE_WIDTH + 2 * margin, height, boxes, arrows, frames)


def _place_frame(boxes: list[Box], rows: range, spans: list[range]) -> Frame:
    """Frame some rows. A frame inside others lies closer to its boxes."""
    depth = sum(rows.start in other for other in spans) - 1
    padding = max(_FRAME_PADDING - 3 * depth, 2)
    top = boxes[rows[0]].y - padding
    last = boxes[rows[-1]]
    return Frame(-padding, top, NODE_WIDTH + 2 * padding, last.y + last.height + padding - top)


def _place_node(node: Node, y: int) -> Box:
    texts = []
    for line in node.lines:
        texts += textwrap.wrap(line, _LINE_LENGTH, max_lines=3, placeholder="...")
    lines = [
        TextLine(y + _FIRST_BASELINE + _LINE_HEIGHT * index, text)
        for index, text in enumerate(texts)
    ]
    height = _TITLE_HEIGHT
    if lines:
        height += _LINE_HEIGHT * len(lines) + 4
    tag = clipped(node.tag or "", _TAG_LENGTH)
    room = _TITLE_LENGTH - len(tag) - 2 if tag else _TITLE_LENGTH
    tag_width = _TAG_CHARACTER_WIDTH * len(tag) + _TAG_PADDING
    return Box(node, y, height, clipped(node.title, room), lines, tag, tag_width)


def _draw_straight(target: Box, *, is_failure: bool) -> Arrow:
    """Draw an arrow down from the box above `target`."""
    x = NODE_WIDTH // 2
    if is_failure:
        x += 24  # Clear of a success between the same two boxes.
    stroke = f"M{x} {target.y - _GAP}V{target.y - 6}"
    head = f"M{x} {target.y}l-4 -7h8z"
    return Arrow(stroke, head, is_failure)


def _draw_around(source: Box, target: Box, bundle: _Bundle, lane: int) -> Arrow:
    """Draw an arrow out to a lane, along it and back in, with round corners."""
    side_x = NODE_WIDTH if bundle.is_forward else 0
    outward = 1 if bundle.is_forward else -1
    lane_x = side_x + outward * _LANE_WIDTH * (lane + 2)
    bend = 6 * outward
    start_y = source.y + source.height - 9
    end_y = target.y + 9
    if bundle.is_failure:
        start_y += 4
        end_y += 8
    stroke = (
        f"M{side_x} {start_y}H{lane_x - bend}"
        f"q{bend} 0 {bend} {bend}V{end_y - bend}"
        f"q0 {bend} {-bend} {bend}H{side_x + bend}"
    )
    head = f"M{side_x} {end_y}l{7 * outward} -4v8z"
    return Arrow(stroke, head, bundle.is_failure)
