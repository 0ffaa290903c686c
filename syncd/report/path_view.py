"""What the page draws of a path or a chain."""

from syncd.base.replies.graphs import Graph, GraphStep
from syncd.base.replies.reports import PathReport
from syncd.base.wording import counted
from syncd.core.definitions.constants import END
from syncd.core.render.shapes import step_details, step_title
from syncd.report.graph_layout import Drawing, Edge, Node, lay_out

_MAX_CONTRACTS = 100


def lay_out_path(path: PathReport) -> Drawing | None:
    """Draw a path as its latest walk left it. Return None if HEAD does not serve it."""
    if not path["steps"]:
        return None
    nodes = [_step_node(path, step) for step in path["steps"]]
    is_complete = path["walks"] and path["walks"][0]["status"] == "completed"
    nodes.append(Node(END, END, status="completed" if is_complete else None))
    edges = [
        Edge(edge["source"], edge["target"], is_failure=edge["kind"] == "failure")
        for edge in path["edges"]
    ]
    return lay_out(nodes, edges)


def lay_out_chain(graph: Graph) -> Drawing | None:
    """Draw a chain. Return None if it has too many contracts."""
    if len(graph["steps"]) > _MAX_CONTRACTS:
        return None
    nodes = [_contract_node(contract) for contract in graph["steps"]]
    edges = [Edge(edge["source"], edge["target"]) for edge in graph["edges"]]
    return lay_out(nodes, edges)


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
