"""Lays out any graph of nodes with a status: one column, with edges that skip ahead on its right and back on its left.

Words stand only in the nodes, so no label can cross another.
"""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from syncd.base.wording import clipped

NODE_WIDTH = 330
_COLUMNS, _TITLE_COLUMNS = 45, 38  # of a monospaced font
_HEAD, _LINE, _GAP, _LANE = 32, 16, 22, 14


class Node(NamedTuple):
    id: str
    title: str
    lines: Sequence[str] = ()
    status: str | None = None
    is_optional: bool = False


class Edge(NamedTuple):
    source: str
    target: str
    is_failure: bool = False


class Box(NamedTuple):
    node: Node
    y: int
    height: int
    title: str
    lines: list[tuple[int, str]]


class Arrow(NamedTuple):
    stroke: str
    head: str
    is_failure: bool


class Map(NamedTuple):
    left: int
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]


def lay_out(nodes: Sequence[Node], edges: Sequence[Edge]) -> Map:
    """Nodes stand in the order given. Every edge must join two of them."""
    boxes, y = [], 2
    for node in nodes:
        texts = [
            part
            for line in node.lines
            for part in textwrap.wrap(line, _COLUMNS, max_lines=3, placeholder="...")
        ]
        height = _HEAD + _LINE * len(texts) + 4 * bool(texts)
        lines = [(y + 38 + _LINE * number, text) for number, text in enumerate(texts)]
        boxes.append(Box(node, y, height, clipped(node.title, _TITLE_COLUMNS), lines))
        y += height + _GAP
    rows = {node.id: row for row, node in enumerate(nodes)}
    arrows = []
    # Edges of one kind to one node share a lane.
    bundles: dict[tuple[bool, int, bool], list[int]] = {}
    for edge in dict.fromkeys(edges):
        source, target = rows[edge.source], rows[edge.target]
        if target == source + 1:
            x, end = NODE_WIDTH // 2 + 24 * edge.is_failure, boxes[target].y
            arrows.append(
                Arrow(f"M{x} {end - _GAP}V{end - 6}", f"M{x} {end}l-4 -7h8z", edge.is_failure)
            )
        else:
            bundles.setdefault((target > source, target, edge.is_failure), []).append(source)
    lanes: dict[bool, list[set[int]]] = {False: [], True: []}
    spans = {
        key: range(min(key[1], *ends), max(key[1], *ends) + 1) for key, ends in bundles.items()
    }
    for key in sorted(bundles, key=lambda key: len(spans[key])):
        is_ahead, target, is_failure = key
        reach = _LANE * (_take_lane(lanes[is_ahead], spans[key]) + 2)
        arrows += [
            _around(boxes[source], boxes[target], is_ahead, reach, is_failure)
            for source in bundles[key]
        ]
    margin = _LANE * (max(map(len, lanes.values())) + 1) + 4
    return Map(-margin, NODE_WIDTH + 2 * margin, y - _GAP + 2, boxes, arrows)


def _take_lane(lanes: list[set[int]], rows: range) -> int:
    free = next(
        (number for number, taken in enumerate(lanes) if taken.isdisjoint(rows)), len(lanes)
    )
    if free == len(lanes):
        lanes.append(set())
    lanes[free].update(rows)
    return free


def _around(source: Box, target: Box, is_ahead: bool, reach: int, is_failure: bool) -> Arrow:
    side, way = (NODE_WIDTH, 1) if is_ahead else (0, -1)
    start, end = source.y + source.height - 9 + 4 * is_failure, target.y + 9 + 8 * is_failure
    lane, bend = side + way * reach, 6 * way
    stroke = f"M{side} {start}H{lane - bend}q{bend} 0 {bend} {bend}V{end - bend}q0 {bend} {-bend} {bend}H{side + bend}"
    return Arrow(stroke, f"M{side} {end}l{7 * way} -4v8z", is_failure)
