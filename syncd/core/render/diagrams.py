"""A path or a chain in Mermaid and in DOT."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.graphs import Graph
from syncd.core.render.shapes import Arrow, Node, list_arrows, list_nodes


class _Colours(NamedTuple):
    fill: str
    outline: str


# The text on these is always dark, so that they read on a light page and on a dark one.
_TEXT_COLOUR = "#1f2328"
_BLUE = _Colours("#ddf4ff", "#0969da")
_GREEN = _Colours("#dafbe1", "#1a7f37")
_YELLOW = _Colours("#fff8c5", "#9a6700")
_GREY = _Colours("#eaeef2", "#6e7781")
_RED = _Colours("#ffebe9", "#cf222e")
_COLOURS_BY_STATUS: dict[str | None, _Colours] = {
    "active": _BLUE,
    "claimed": _BLUE,
    "rework": _BLUE,
    "evaluating": _BLUE,
    "completed": _GREEN,
    "passed": _GREEN,
    "new": _GREEN,
    "waiting": _YELLOW,
    "changed": _YELLOW,
    "skipped": _GREY,
    "failed": _RED,
    "blocked": _RED,
    "escalated": _RED,
}
_MERMAID_PLAIN_SIGNS = " _.,'=()-"
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def render_mermaid(graph: Graph) -> Iterator[str]:
    nodes = list_nodes(graph)
    yield "flowchart TD"
    for node in nodes:
        shape = f"[{_mermaid_label(node.lines)}]"
        if node.is_terminal:
            shape = f"({shape})"
        yield f"  {node.id}{shape}"
    for arrow in list_arrows(graph):
        link = "-.->" if arrow.is_failure else "-->"
        if arrow.lines:
            link += f"|{_mermaid_label(arrow.lines)}|"
        yield f"  {arrow.source} {link} {arrow.target}"
    for node in nodes:
        style = _mermaid_style(node)
        if style:
            yield f"  style {node.id} {','.join(style)}"


def render_dot(graph: Graph) -> Iterator[str]:
    yield f"digraph {_dot_label([graph['path']])} {{"
    yield '  node [shape=box, fontname="Helvetica", fontsize=11];'
    yield '  edge [fontname="Helvetica", fontsize=10];'
    for node in list_nodes(graph):
        yield f"  {_dot_node(node)};"
    for arrow in list_arrows(graph):
        yield f"  {_dot_edge(arrow)};"
    yield "}"


def _mermaid_label(lines: list[str]) -> str:
    return '"' + "<br>".join(map(_escape_mermaid, lines)) + '"'


def _escape_mermaid(line: str) -> str:
    line = line.replace("  ", " \xa0")  # HTML would show a run of spaces as one.
    return "".join(
        sign if sign.isalnum() or sign in _MERMAID_PLAIN_SIGNS else f"#{ord(sign)};"
        for sign in line
    )


def _mermaid_style(node: Node) -> list[str]:
    style = []
    if node.is_optional:
        style.append("stroke-dasharray:5 3")
    if node.is_current:
        style.append("stroke-width:3px")
    colours = _COLOURS_BY_STATUS.get(node.status)
    if colours:
        style += [f"fill:{colours.fill}", f"stroke:{colours.outline}", f"color:{_TEXT_COLOUR}"]
    return style


def _dot_label(lines: list[str]) -> str:
    return '"' + "\\n".join(line.translate(_DOT_ESCAPES) for line in lines) + '"'


def _dot_node(node: Node) -> str:
    colours = _COLOURS_BY_STATUS.get(node.status)
    style = []
    if node.is_terminal:
        style.append("rounded")
    if node.is_optional:
        style.append("dashed")
    if colours:
        style.append("filled")

    attributes = [f"label={_dot_label(node.lines)}"]
    if style:
        attributes.append(f'style="{",".join(style)}"')
    if node.is_current:
        attributes.append("penwidth=3")
    if colours:
        attributes += [f'fillcolor="{colours.fill}"', f'color="{colours.outline}"']
    return f"{node.id} [{', '.join(attributes)}]"


def _dot_edge(arrow: Arrow) -> str:
    edge = f"{arrow.source} -> {arrow.target}"
    if not arrow.lines:
        return edge
    attributes = [f"label={_dot_label(arrow.lines)}"]
    if arrow.is_failure:
        attributes += ["style=dashed", f'color="{_RED.outline}"']
    return f"{edge} [{', '.join(attributes)}]"
