"""What the report and the web page draw of a path or a chain."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from syncd.base.replies.core import TraceEvent
from syncd.base.replies.graphs import Graph, GraphCall, GraphStep
from syncd.base.replies.reports import PathReport
from syncd.base.wording import counted
from syncd.core.definitions.constants import END
from syncd.core.render.shapes import call_details, call_title, step_details, step_title
from syncd.report.graph_layout import Drawing, Edge, Group, Node, lay_out

MAX_CONTRACTS = 100


class Marks(NamedTuple):
    """What a page adds to a step, a call, a contract or the end."""

    facts: Sequence[str] = ()
    status: str | None = None
    link: str | None = None
    tag: str | None = None
    failure_rate: float | None = None


def lay_out_path(path: PathReport) -> Drawing | None:
    """Draw a path as its latest walk left it. Return None if HEAD does not serve it."""
    if not path["steps"]:
        return None
    marks = {}
    for step in path["steps"]:
        facts = [step["status"]] if step["status"] else []
        visits = path["visits"].get(step["id"])
        if visits:
            facts.append(f"reached {counted(visits, 'time')}")
        marks[step["id"]] = Marks(facts, step["status"])
    if path["walks"] and path["walks"][0]["status"] == "completed":
        marks[END] = Marks(status="completed")
    return lay_out_steps(path, marks)


def lay_out_steps(
    path: Graph | PathReport, marks: Mapping[str, Marks], trace: Sequence[TraceEvent] = ()
) -> Drawing:
    """Draw a path's steps. Those of a counterexample are numbered in the order of its `trace`."""
    nodes = []
    for step in path["steps"]:
        nodes += [_call_node(call) for call in path["calls"] if call["steps"][0] == step["id"]]
        nodes.append(_step_node(path, step))
    nodes.append(Node(END, END))
    nodes = [_add_marks(node, marks.get(node.id, Marks())) for node in nodes]
    edges = _list_edges(path, nodes)
    if trace:
        nodes = [_number_node(node, trace) for node in nodes]
        edges = _trace_edges(path, edges, trace)
    groups = [Group(call["id"], call["steps"][-1]) for call in path["calls"]]
    return lay_out(nodes, edges, groups)


def lay_out_chain(graph: Graph, marks: Mapping[str, Marks] = {}) -> Drawing | None:
    """Draw a chain. Return None if it has too many contracts."""
    if len(graph["steps"]) > MAX_CONTRACTS:
        return None
    nodes = []
    for contract in graph["steps"]:
        status = contract["status"]
        node = Node(contract["id"], step_title(contract), step_details(contract))
        plain = Marks([status] if status else [], status)
        nodes.append(_add_marks(node, marks.get(node.id, plain)))
    edges = [Edge(edge["source"], edge["target"]) for edge in graph["edges"]]
    return lay_out(nodes, edges)


def _add_marks(node: Node, marks: Marks) -> Node:
    heading = [" · ".join(marks.facts)] if marks.facts else []
    return node._replace(
        lines=[*heading, *node.lines],
        status=marks.status,
        link=marks.link,
        tag=marks.tag,
        failure_rate=marks.failure_rate,
    )


def _number_node(node: Node, trace: Sequence[TraceEvent]) -> Node:
    numbers = [str(number) for number, event in enumerate(trace, 1) if event["step"] == node.id]
    if not numbers:
        return node._replace(status=None, tag=None)
    status = "stuck" if node.id == trace[-1]["step"] else "traced"
    return node._replace(status=status, tag=", ".join(numbers))


def _trace_edges(
    path: Graph | PathReport, edges: list[Edge], trace: Sequence[TraceEvent]
) -> list[Edge]:
    taken = set()
    for event, following in pairwise(trace):
        source = event["step"]
        target = following["step"]
        if event["event"] == "wait":
            continue
        entry = _find_entry(path, source, target)
        taken.add(Edge(source, entry, is_failure=event["event"] == "failure"))
        for call in path["calls"]:
            if event["event"].startswith("out_of") and source in call["steps"]:
                taken.add(Edge(call["id"], entry, is_failure=True))
        # The way from the head of a call down to its first step.
        heads = [call["id"] for call in path["calls"] if call["steps"][0] == target]
        if entry in heads:
            taken.update(Edge(*ends) for ends in pairwise([*heads[heads.index(entry) :], target]))
    return [edge._replace(is_traced=edge in taken) for edge in edges]


def _find_entry(path: Graph | PathReport, source: str, target: str) -> str:
    """Return where an edge ends. One that enters a call goes through the node that heads it."""
    for call in path["calls"]:
        if call["steps"][0] == target and source not in call["steps"]:
            return call["id"]
    return target


def _list_edges(path: Graph | PathReport, nodes: list[Node]) -> list[Edge]:
    edges = [Edge(node.id, below.id) for node, below in pairwise(nodes) if node.is_call]
    for edge in path["edges"]:
        target = _find_entry(path, edge["source"], edge["target"])
        edges.append(Edge(edge["source"], target, is_failure=edge["kind"] == "failure"))
    for call in path["calls"]:
        if call["next_on_failure"]:
            target = _find_entry(path, call["steps"][0], call["next_on_failure"])
            edges.append(Edge(call["id"], target, is_failure=True))
    return edges


def _call_node(call: GraphCall) -> Node:
    lines = call_details(call)
    if call["next_on_failure"]:
        lines.append(f"escalates → {call['next_on_failure']}")
    return Node(call["id"], call_title(call), lines, is_call=True)


def _step_node(path: Graph | PathReport, step: GraphStep) -> Node:
    lines = step_details(step)
    for edge in path["edges"]:
        if edge["source"] == step["id"] and edge["kind"] != "success":
            cause = f"when {edge['when']}" if edge["when"] else "fails"
            lines.append(f"{cause} → {edge['target']}")
    return Node(step["id"], step_title(step), lines, is_optional=not step["required"])
