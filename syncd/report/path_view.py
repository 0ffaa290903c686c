"""A path and its walks, as the nodes and edges of a map."""

from collections.abc import Iterator

from syncd.base.replies.graphs import Graph, GraphStep
from syncd.base.replies.reports import PathReport
from syncd.base.wording import counted
from syncd.core.definitions.paths.model import END
from syncd.core.render.diagrams import details, title
from syncd.report.graph_layout import Edge, Map, Node, lay_out


def path_map(path: PathReport) -> Map:
    nodes = [
        Node(one["id"], title(one), [*_lines(path, one)], one["status"], not one["required"])
        for one in path["steps"]
    ]
    has_ended = bool(path["walks"]) and path["walks"][0]["status"] == "completed"
    edges = [
        Edge(edge["source"], edge["target"], edge["kind"] == "failure") for edge in path["edges"]
    ]
    return lay_out([*nodes, Node(END, END, status="completed" if has_ended else None)], edges)


def chain_map(graph: Graph) -> Map:
    nodes = [
        Node(one["id"], title(one), [*filter(None, [one["status"]]), *details(one)], one["status"])
        for one in graph["steps"]
    ]
    return lay_out(nodes, [Edge(edge["source"], edge["target"]) for edge in graph["edges"]])


def _lines(path: PathReport, step: GraphStep) -> Iterator[str]:
    facts = [step["status"]] if step["status"] else []
    if visits := path["visits"].get(step["id"]):
        facts += [counted(visits, "visit") + " in all"]
    if facts:
        yield " · ".join(facts)
    yield from details(step)
    for edge in path["edges"]:
        if edge["source"] == step["id"] and edge["kind"] != "success":
            yield f"{'when ' + edge['when'] if edge['when'] else 'fails'} → {edge['target']}"
