"""Draws a path or a chain as text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from syncd.base.replies.graphs import Graph, GraphCall, GraphEdge, GraphStep
from syncd.base.wording import first_line
from syncd.cli.output.style import bold, concat, paint, status_colour
from syncd.core.definitions.constants import END
from syncd.core.render.shapes import call_details, call_title, step_details, step_title

_MARKS = {None: "○", "ready": "○", "completed": "✓", "passed": "✓", "failed": "✗", "skipped": "·"}


def render_graph(graph: Graph) -> Iterator[str]:
    description = first_line(graph["description"])
    if description != graph["description"].strip():
        description = description.rstrip() + " ..."
    yield concat(bold(graph["path"]), f": {description}" if description else "")
    if graph["applies_when"]:
        yield f"  applies when {graph['applies_when']}"
    if graph["invariant"]:
        yield f"  invariant {graph['invariant']}"
    yield ""
    if graph["is_chain"]:
        yield from _render_contracts(graph)
    else:
        yield from _render_steps(graph)


def _format_title(step: GraphStep, note: str) -> str:
    colour = status_colour(step["status"])
    mark = paint(_MARKS.get(step["status"], "●"), fg=colour)
    title = concat(mark, " ", bold(step_title(step)))
    return concat(title, paint(f"  {note}", fg=colour)) if note else title


def _render_steps(graph: Graph) -> Iterator[str]:
    order = [step["id"] for step in graph["steps"]] + [END]
    around: list[GraphCall] = []
    for step, below in zip(graph["steps"], order[1:], strict=True):
        for call in graph["calls"]:
            if call["steps"][0] == step["id"]:
                yield from _put_in_boxes(_render_box_top(call), len(around))
                around.append(call)
        yield from _put_in_boxes(_render_step(graph, step, below), len(around))
        while around and around[-1]["steps"][-1] == step["id"]:
            bottom = _format_box_bottom(around.pop())
            yield from _put_in_boxes([bottom], len(around))
    mark = paint("✓", fg="green") if graph["status"] == "completed" else "■"
    yield concat(mark, f" {END}")


def _render_step(graph: Graph, step: GraphStep, below: str) -> Iterator[str]:
    is_current = step["id"] == graph["step"]
    note = f"◀ {graph['project']} is {step['status']} here" if is_current else ""
    yield _format_title(step, note)
    for line in step_details(step):
        yield concat("│   ", paint(line, dim=True))
    edges = [edge for edge in graph["edges"] if edge["source"] == step["id"]]
    yield from _render_edges(edges, below)


def _render_box_top(call: GraphCall) -> Iterator[str]:
    yield concat("╔═ ", bold(call_title(call)))
    for line in call_details(call):
        yield concat("║ ", paint(line, dim=True))


def _format_box_bottom(call: GraphCall) -> str:
    if call["next_on_failure"]:
        return concat("╚═ ", paint("escalates", fg="red"), f" → {call['next_on_failure']}")
    return "╚═"


def _put_in_boxes(lines: Iterable[str], depth: int) -> Iterator[str]:
    for line in lines:
        yield concat("║ " * depth, line)


def _render_edges(edges: list[GraphEdge], below: str) -> Iterator[str]:
    """Render the ways out of a step. `below` is the step that is drawn next."""
    for edge in edges:
        if edge["kind"] == "branch":
            yield f"├─ when {edge['when']} → {edge['target']}"
        elif edge["kind"] == "failure":
            yield concat("├─ ", paint("fails", fg="red"), f" → {edge['target']}")
    (success,) = (edge for edge in edges if edge["kind"] == "success")
    if success["target"] == below:
        yield "│"
    else:
        label = "succeeds" if success is edges[0] else "otherwise"
        yield f"└─ {label} → {success['target']}"
        yield ""


def _render_contracts(graph: Graph) -> Iterator[str]:
    dependencies = defaultdict(list)
    for edge in graph["edges"]:
        dependencies[edge["target"]].append(edge["source"])
    for contract in graph["steps"]:
        yield _format_title(contract, contract["status"] or "")
        details = step_details(contract)
        if contract["id"] in dependencies:
            details = [f"after {', '.join(dependencies[contract['id']])}", *details]
        for line in details:
            yield concat("    ", paint(line, dim=True))
    if graph["status"] == "stopped":
        yield f"\nIt was stopped. A person can let it go on with `syncd start {graph['path']}`."
