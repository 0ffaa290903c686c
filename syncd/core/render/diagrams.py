"""A path or a chain in Mermaid and in DOT."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from syncd.base.replies.graphs import Graph
from syncd.core.render.shapes import Arrow, Frame, Node, list_arrows, list_frames, list_nodes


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
    frames = list_frames(graph)
    yield "flowchart TD"
    yield from _nest_nodes(nodes, frames, _mermaid_node, _open_mermaid_frame, "end")
    for arrow in list_arrows(graph):
        link = "-.->" if arrow.is_failure else "-->"
        if arrow.lines:
            link += f"|{_mermaid_label(arrow.lines)}|"
        yield f"  {arrow.source} {link} {arrow.target}"
    for frame in frames:
        if frame.on_escalation:
            yield f'  {frame.id} -.->|"escalates"| {frame.on_escalation}'
    for node in nodes:
        style = _mermaid_style(node)
        if style:
            yield f"  style {node.id} {','.join(style)}"


def render_dot(graph: Graph) -> Iterator[str]:
    yield f"digraph {_dot_label([graph['path']])} {{"
    yield '  node [shape=box, fontname="Helvetica", fontsize=11];'
    yield '  edge [fontname="Helvetica", fontsize=10];'
    frames = list_frames(graph)
    if frames:
        yield "  compound=true;"  # Lets an edge start at a box.
    yield from _nest_nodes(list_nodes(graph), frames, _dot_node, _open_dot_frame, "}")
    for arrow in list_arrows(graph):
        yield f"  {_dot_edge(arrow)};"
    for frame in frames:
        if frame.on_escalation:
            arrow = Arrow(frame.nodes[-1], frame.on_escalation, ["escalates"], is_failure=True)
            yield f"  {_dot_edge(arrow)} [ltail=cluster_{frame.id}];"
    yield "}"


def _nest_nodes(
    nodes: list[Node],
    frames: list[Frame],
    write_node: Callable[[Node], str],
    open_frame: Callable[[Frame], str],
    closing: str,
) -> Iterator[str]:
    """Write each node inside its boxes. The nodes of a box are next to each other."""
    around: list[Frame] = []
    for node in nodes:
        for frame in frames:
            if frame.nodes[0] == node.id:
                around.append(frame)
                yield "  " * len(around) + open_frame(frame)
        yield "  " * (len(around) + 1) + write_node(node)
        while around and around[-1].nodes[-1] == node.id:
            yield "  " * len(around) + closing
            around.pop()


def _mermaid_node(node: Node) -> str:
    shape = f"[{_mermaid_label(node.lines)}]"
    return f"{node.id}({shape})" if node.is_terminal else f"{node.id}{shape}"


def _open_mermaid_frame(frame: Frame) -> str:
    # Mermaid leaves room for one line of a title.
    return f"subgraph {frame.id} [{_mermaid_label([' '.join(frame.lines)])}]"


def _open_dot_frame(frame: Frame) -> str:
    style = 'labeljust=l; style=rounded; fontname="Helvetica"; fontsize=11;'
    return f"subgraph cluster_{frame.id} {{ label={_dot_label(frame.lines)}; {style}"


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
    return f"{node.id} [{', '.join(attributes)}];"


def _dot_edge(arrow: Arrow) -> str:
    edge = f"{arrow.source} -> {arrow.target}"
    if not arrow.lines:
        return edge
    attributes = [f"label={_dot_label(arrow.lines)}"]
    if arrow.is_failure:
        attributes += ["style=dashed", f'color="{_RED.outline}"']
    return f"{edge} [{', '.join(attributes)}]"
