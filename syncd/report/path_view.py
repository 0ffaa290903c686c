"""What the page draws of a path or a chain."""

from itertools import pairwise

from syncd.base.replies.graphs import Graph, GraphCall, GraphStep
from syncd.base.replies.reports import PathReport
from syncd.base.wording import counted
from syncd.core.definitions.constants import END
from syncd.core.render.shapes import call_details, call_title, step_details, step_title
from syncd.report.graph_layout import Drawing, Edge, Group, Node, lay_out

_MAX_CONTRACTS = 100


def lay_out_path(path: PathReport) -> Drawing | None:
    """Draw a path as its latest walk left it. Return None if HEAD does not serve it."""
    if not path["steps"]:
        return None
    nodes = []
    for step in path["steps"]:
        nodes += [_call_node(call) for call in path["calls"] if call["steps"][0] == step["id"]]
        nodes.append(_step_node(path, step))
    is_complete = path["walks"] and path["walks"][0]["status"] == "completed"
    nodes.append(Node(END, END, status="completed" if is_complete else None))
    groups = [Group(call["id"], call["steps"][-1]) for call in path["calls"]]
    return lay_out(nodes, _list_edges(path, nodes), groups)


def lay_out_chain(graph: Graph) -> Drawing | None:
    """Draw a chain. Return None if it has too many contracts."""
    if len(graph["steps"]) > _MAX_CONTRACTS:
        return None
    nodes = [_contract_node(contract) for contract in graph["steps"]]
    edges = [Edge(edge["source"], edge["target"]) for edge in graph["edges"]]
    return lay_out(nodes, edges)


def _list_edges(path: PathReport, nodes: list[Node]) -> list[Edge]:
    """List the edges. One that enters a call goes through the node that heads it."""

    def find_entry(source: str, target: str) -> str:
        for call in path["calls"]:
            if call["steps"][0] == target and source not in call["steps"]:
                return call["id"]
        return target

    edges = [Edge(node.id, below.id) for node, below in pairwise(nodes) if node.is_call]
    for edge in path["edges"]:
        target = find_entry(edge["source"], edge["target"])
        edges.append(Edge(edge["source"], target, is_failure=edge["kind"] == "failure"))
    for call in path["calls"]:
        if call["next_on_failure"]:
            target = find_entry(call["steps"][0], call["next_on_failure"])
            edges.append(Edge(call["id"], target, is_failure=True))
    return edges


def _call_node(call: GraphCall) -> Node:
    lines = call_details(call)
    if call["next_on_failure"]:
        lines.append(f"escalates → {call['next_on_failure']}")
    return Node(call["id"], call_title(call), lines, is_call=True)


def _step_node(path: PathReport, step: GraphStep) -> Node:
    facts = []
    if step["status"]:
        facts.append(step["status"])
    visits = path["visits"].get(step["id"])
    if visits:
        facts.append(f"reached {counted(visits, 'time')}")

    lines = [" · ".join(facts)] if facts else []
    lines += step_details(step)
    for edge in path["edges"]:
        if edge["source"] == step["id"] and edge["kind"] != "success":
            cause = f"when {edge['when']}" if edge["when"] else "fails"
            lines.append(f"{cause} → {edge['target']}")
    is_optional = not step["required"]
    return Node(step["id"], step_title(step), lines, step["status"], is_optional)


def _contract_node(contract: GraphStep) -> Node:
    status = contract["status"]
    lines = [status] if status else []
    return Node(contract["id"], step_title(contract), lines + step_details(contract), status)
