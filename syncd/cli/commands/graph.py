from collections.abc import Iterator

import click

from syncd.base.replies.graphs import Graph, GraphEdge
from syncd.base.wording import first_line
from syncd.cli.console import Console, joined, paint, project_option, with_console, worktree_option
from syncd.cli.output.walks import COLOURS
from syncd.core.definitions.paths.model import END
from syncd.core.render import diagrams as drawings

_MARKS = {None: "○", "ready": "○", "completed": "✓", "passed": "✓", "failed": "✗", "skipped": "·"}


@click.command("graph")
@click.argument("path")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "mermaid", "dot"]),
    default="text",
    help="How to draw it.",
)
@project_option
@worktree_option
@with_console
def graph_command(console: Console, form: str, **arguments: object) -> None:
    """Draw a path, with its conditions and the project's place on it."""
    draw = {"text": _render, "mermaid": drawings.mermaid, "dot": drawings.dot}[form]
    console.emit(console.ask("graph", **arguments), draw)


def _render(graph: Graph) -> Iterator[str]:
    description = first_line(graph["description"])
    if description != graph["description"].strip():
        description = description.rstrip() + " ..."
    yield joined(paint(graph["path"], bold=True), f": {description}" if description else "")
    for name, condition in (
        ("applies when", graph["applies_when"]),
        ("invariant", graph["invariant"]),
    ):
        if condition:
            yield f"  {name} {condition}"
    yield ""
    if graph["is_chain"]:
        yield from _render_contracts(graph)
        return
    order = [step["id"] for step in graph["steps"]] + [END]
    for step, following in zip(graph["steps"], order[1:], strict=True):
        colour = COLOURS.get(step["status"] or "")
        here = (
            paint(f"  ◀ {graph['project']} is {step['status']} here", fg=colour)
            if step["id"] == graph["step"]
            else ""
        )
        yield joined(
            paint(_MARKS.get(step["status"], "●"), fg=colour),
            " ",
            paint(drawings.title(step), bold=True),
            here,
        )
        yield from (joined("│   ", paint(line, dim=True)) for line in drawings.details(step))
        yield from _render_edges(
            [edge for edge in graph["edges"] if edge["source"] == step["id"]], following
        )
    yield joined(paint("✓", fg="green") if graph["status"] == "completed" else "■", f" {END}")


def _render_contracts(graph: Graph) -> Iterator[str]:
    needs: dict[str, list[str]] = {}
    for edge in graph["edges"]:
        needs.setdefault(edge["target"], []).append(edge["source"])
    for step in graph["steps"]:
        status, colour = step["status"], COLOURS.get(step["status"] or "")
        mark = paint(_MARKS.get(status, "●"), fg=colour)
        yield joined(
            mark,
            " ",
            paint(drawings.title(step), bold=True),
            paint(f"  {status}", fg=colour) if status else "",
        )
        after = [f"after {', '.join(needs[step['id']])}"] if step["id"] in needs else []
        yield from (
            joined("    ", paint(line, dim=True)) for line in after + drawings.details(step)
        )
    if graph["status"] == "stopped":
        yield f"\nIt was stopped. A person can let it go on with `syncd start {graph['path']}`."


def _render_edges(edges: list[GraphEdge], following: str) -> Iterator[str]:
    (onward,) = (edge for edge in edges if edge["kind"] == "success")
    for edge in edges:
        if edge["kind"] == "branch":
            yield f"├─ when {edge['when']} → {edge['target']}"
        elif edge["kind"] == "failure":
            yield joined("├─ ", paint("fails", fg="red"), f" → {edge['target']}")
    if onward["target"] == following:
        yield "│"
    else:
        yield f"└─ {'otherwise' if edges[0] is not onward else 'succeeds'} → {onward['target']}\n"
