"""A path's graph as labelled nodes and arrows, before any format.

Nodes are numbered, so a user's words only ever stand in labels, which each format escapes.
"""

import re
from typing import NamedTuple

from syncd.base.replies.graphs import Graph, GraphCall, GraphEdge, GraphStep
from syncd.base.wording import some
from syncd.core.definitions.constants import END

_START = "start"
_FINISH = "finish"
_CHANGE_MARKS = ("new", "changed")  # the statuses that a review gives
_LABEL_WIDTH = 36
# A quoted value is one word, as a break in it would hide a space.
_WORD = re.compile(r"(?:'(?:[^'\\]|\\.)*'|\S)+")


class Node(NamedTuple):
    id: str
    lines: list[str]
    status: str | None = None
    is_terminal: bool = False
    is_optional: bool = False
    is_current: bool = False


class Arrow(NamedTuple):
    source: str
    target: str
    lines: list[str]
    is_failure: bool = False


class Frame(NamedTuple):
    """The box round the steps of a call."""

    id: str
    lines: list[str]
    nodes: list[str]  # the ids of those inside it, at any depth
    on_escalation: str | None  # the node that the walk goes to


def call_title(call: GraphCall) -> str:
    if call["id"] == call["path"]:
        return f"calls {call['path']}"
    return f"{call['id']}: calls {call['path']}"


def call_details(call: GraphCall) -> list[str]:
    facts = {"applies when": call["applies_when"], "invariant": call["invariant"]}
    return [f"{label} {text}" for label, text in facts.items() if text]


def step_title(step: GraphStep) -> str:
    notes = []
    if not f".{step['id']}".endswith(f".{step['directive']}"):
        notes.append(step["directive"])
    if not step["required"]:
        notes.append("optional")
    if step["status"] and step["status"] in _CHANGE_MARKS:
        notes.append(step["status"])
    if not notes:
        return step["id"]
    return f"{step['id']} ({', '.join(notes)})"


def step_details(step: GraphStep) -> list[str]:
    facts = {
        "waits for": step["waits_for"],
        "requires": step["requires"],
        "gate:": some(step["gate"], 6),
    }
    return [f"{label} {text}" for label, text in facts.items() if text]


def list_nodes(graph: Graph) -> list[Node]:
    heading = [graph["path"]]
    if graph["invariant"]:
        heading += _wrap(f"invariant {graph['invariant']}")
    ids = _assign_ids(graph)
    end_status = "completed" if graph["status"] == "completed" else None
    return [
        Node(_START, heading, is_terminal=True),
        *(_step_node(ids[step["id"]], step, graph) for step in graph["steps"]),
        Node(_FINISH, [END], end_status, is_terminal=True),
    ]


def list_frames(graph: Graph) -> list[Frame]:
    """List the boxes of a graph's calls, each before those inside it."""
    ids = _assign_ids(graph)
    frames = []
    for number, call in enumerate(graph["calls"], 1):
        lines = [call_title(call)]
        for detail in call_details(call):
            lines += _wrap(detail)
        nodes = [ids[step] for step in call["steps"]]
        target = call["next_on_failure"]
        frames.append(Frame(f"call{number}", lines, nodes, ids[target] if target else None))
    return frames


def list_arrows(graph: Graph) -> list[Arrow]:
    ids = _assign_ids(graph)
    if graph["is_chain"]:
        arrows = _list_chain_ends(graph, ids)
    else:
        arrows = [Arrow(_START, ids[graph["steps"][0]["id"]], _wrap(graph["applies_when"] or ""))]

    branching = {edge["source"] for edge in graph["edges"] if edge["kind"] == "branch"}
    for edge in graph["edges"]:
        lines = _wrap(_label_edge(edge, branching))
        is_failure = edge["kind"] == "failure"
        arrows.append(Arrow(ids[edge["source"]], ids[edge["target"]], lines, is_failure))
    return arrows


def _assign_ids(graph: Graph) -> dict[str, str]:
    ids = {step["id"]: f"s{number}" for number, step in enumerate(graph["steps"], 1)}
    return ids | {END: _FINISH}


def _step_node(node_id: str, step: GraphStep, graph: Graph) -> Node:
    status = step["status"]
    lines = [step_title(step)]
    for detail in step_details(step):
        lines += _wrap(detail)
    is_current = step["id"] == graph["step"]
    if is_current:
        lines.append(f"{graph['project']} is {status} here")
    if graph["is_chain"] and status and status not in _CHANGE_MARKS:
        lines.append(status)
    return Node(node_id, lines, status, is_optional=not step["required"], is_current=is_current)


def _list_chain_ends(graph: Graph, ids: dict[str, str]) -> list[Arrow]:
    """Join the start to the contracts that depend on none, and the last ones to the end."""
    contracts = [step["id"] for step in graph["steps"]]
    targets = {edge["target"] for edge in graph["edges"]}
    sources = {edge["source"] for edge in graph["edges"]}
    entries = [Arrow(_START, ids[name], []) for name in contracts if name not in targets]
    exits = [Arrow(ids[name], _FINISH, []) for name in contracts if name not in sources]
    return entries + exits


def _label_edge(edge: GraphEdge, branching: set[str]) -> str:
    if edge["when"]:
        return edge["when"]
    if edge["kind"] == "failure":
        return "fails"
    return "otherwise" if edge["source"] in branching else ""


def _wrap(text: str) -> list[str]:
    lines: list[str] = []
    for word in _WORD.findall(text):
        if lines and len(lines[-1]) + len(word) < _LABEL_WIDTH:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines
