"""A path in Mermaid and in DOT. Nodes are numbered, so a user's words only ever stand in escaped labels."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.graphs import Graph, GraphStep
from syncd.base.wording import some
from syncd.core.definitions.paths.model import END

_LABEL_WIDTH = 36
_WORD = re.compile(
    r"(?:'(?:[^'\\]|\\.)*'|\S)+"
)  # a quoted value is one word, as a break in it would hide a space
_LOOKS = {  # fill and outline; the text is always dark, so they read on a light page and a dark one
    "active": ("#ddf4ff", "#0969da"),
    "completed": ("#dafbe1", "#1a7f37"),
    "waiting": ("#fff8c5", "#9a6700"),
    "new": ("#dafbe1", "#1a7f37"),
    "changed": ("#fff8c5", "#9a6700"),
    "passed": ("#dafbe1", "#1a7f37"),
    **dict.fromkeys(("claimed", "rework", "evaluating"), ("#ddf4ff", "#0969da")),
    "skipped": ("#eaeef2", "#6e7781"),
    **dict.fromkeys(("failed", "blocked", "escalated"), ("#ffebe9", "#cf222e")),
}
_INK = "#1f2328"


class _Node(NamedTuple):
    name: str
    lines: list[str]
    is_terminal: bool = False
    is_optional: bool = False
    status: str | None = None
    is_here: bool = False


class _Arrow(NamedTuple):
    source: str
    target: str
    lines: list[str]
    is_failure: bool = False


def details(step: GraphStep) -> list[str]:
    facts = {
        "waits for": step["waits_for"],
        "requires": step["requires"],
        "gate:": some(step["gate"], 6),
    }
    return [f"{name} {text}" for name, text in facts.items() if text]


def title(step: GraphStep) -> str:
    notes = [step["directive"]] * (step["directive"] != step["id"]) + ["optional"] * (
        not step["required"]
    )
    notes += [status for status in ("new", "changed") if step["status"] == status]
    return step["id"] + (f" ({', '.join(notes)})" if notes else "")


def mermaid(graph: Graph) -> Iterator[str]:
    def label(lines: list[str]) -> str:
        def escaped(line: str) -> str:
            line = line.replace("  ", " \xa0")  # HTML would show a run of spaces as one.
            return "".join(
                sign if sign.isalnum() or sign in " _.,'=()-" else f"#{ord(sign)};" for sign in line
            )

        return '"' + "<br>".join(map(escaped, lines)) + '"'

    nodes, arrows = _shapes(graph)
    yield "flowchart TD"
    for node in nodes:
        yield (
            f"  {node.name}([{label(node.lines)}])"
            if node.is_terminal
            else f"  {node.name}[{label(node.lines)}]"
        )
    for arrow in arrows:
        words = f"|{label(arrow.lines)}|" if arrow.lines else ""
        yield f"  {arrow.source} {'-.->' if arrow.is_failure else '-->'}{words} {arrow.target}"
    for node in nodes:
        style = ["stroke-dasharray:5 3"] * node.is_optional + ["stroke-width:3px"] * node.is_here
        if node.status in _LOOKS:
            style += ["fill:{},stroke:{},color:{}".format(*_LOOKS[node.status], _INK)]
        if style:
            yield f"  style {node.name} {','.join(style)}"


def dot(graph: Graph) -> Iterator[str]:
    def label(lines: list[str]) -> str:
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
        return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'

    nodes, arrows = _shapes(graph)
    yield f"digraph {label([graph['path']])} {{"
    yield '  node [shape=box, fontname="Helvetica", fontsize=11];'
    yield '  edge [fontname="Helvetica", fontsize=10];'
    for node in nodes:
        style = (
            ["rounded"] * node.is_terminal
            + ["dashed"] * node.is_optional
            + ["filled"] * (node.status in _LOOKS)
        )
        looks = [f'style="{",".join(style)}"'] * bool(style) + ["penwidth=3"] * node.is_here
        if node.status in _LOOKS:
            looks += ['fillcolor="{}", color="{}"'.format(*_LOOKS[node.status])]
        yield f"  {node.name} [{', '.join([f'label={label(node.lines)}', *looks])}];"
    for arrow in arrows:
        red = ', style=dashed, color="{}"'.format(_LOOKS["failed"][1]) if arrow.is_failure else ""
        yield f"  {arrow.source} -> {arrow.target}" + (
            f" [label={label(arrow.lines)}{red}];" if arrow.lines else ";"
        )
    yield "}"


def _wrapped(*texts: str) -> list[str]:
    lines: list[str] = []
    for text in texts:
        for number, word in enumerate(_WORD.findall(text)):
            if number and len(lines[-1]) + len(word) < _LABEL_WIDTH:
                lines[-1] += " " + word
            else:
                lines.append(word)
    return lines


def _shapes(graph: Graph) -> tuple[list[_Node], list[_Arrow]]:
    names = {step["id"]: f"s{number}" for number, step in enumerate(graph["steps"], 1)} | {
        END: "finish"
    }
    invariant = _wrapped(f"invariant {graph['invariant']}") if graph["invariant"] else []
    nodes = [_Node("start", [graph["path"], *invariant], is_terminal=True)]
    for step in graph["steps"]:
        is_here = step["id"] == graph["step"]
        lines = [
            title(step),
            *_wrapped(*details(step)),
            *[f"{graph['project']} is {step['status']} here"] * is_here,
        ]
        if graph["is_chain"] and step["status"] and step["status"] not in ("new", "changed"):
            lines.append(step["status"])
        nodes.append(
            _Node(names[step["id"]], lines, False, not step["required"], step["status"], is_here)
        )
    nodes.append(
        _Node(
            "finish",
            [END],
            is_terminal=True,
            status="completed" if graph["status"] == "completed" else None,
        )
    )
    arrows = [_Arrow("start", nodes[1].name, _wrapped(graph["applies_when"] or ""))]
    if graph["is_chain"]:
        targets, sources = (
            {edge["target"] for edge in graph["edges"]},
            {edge["source"] for edge in graph["edges"]},
        )
        arrows = [
            _Arrow("start", names[step["id"]], [])
            for step in graph["steps"]
            if step["id"] not in targets
        ]
        arrows += [
            _Arrow(names[step["id"]], "finish", [])
            for step in graph["steps"]
            if step["id"] not in sources
        ]
    branching = {edge["source"] for edge in graph["edges"] if edge["kind"] == "branch"}
    for edge in graph["edges"]:
        is_failure = edge["kind"] == "failure"
        words = edge["when"] or (
            "fails" if is_failure else "otherwise" * (edge["source"] in branching)
        )
        arrows.append(
            _Arrow(names[edge["source"]], names[edge["target"]], _wrapped(words), is_failure)
        )
    return nodes, arrows
