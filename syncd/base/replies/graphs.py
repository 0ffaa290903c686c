"""What `graph` returns."""

from typing import Literal, TypedDict

from syncd.base.replies.core import Status


class GraphStep(TypedDict):
    id: str
    directive: str
    required: bool
    waits_for: str | None
    requires: str | None
    gate: list[str]  # the ids of the criteria that it is held to
    status: str | None  # in the project's latest walk, if that is of this path and has got this far


class GraphEdge(TypedDict):
    source: str
    target: str
    kind: Literal["branch", "success", "failure", "dependency"]
    when: str | None


class GraphCall(TypedDict):
    """A step that calls a path, which is drawn as a box round that path's steps."""

    id: str
    path: str
    steps: list[str]  # the ids of those inside it, at any depth
    applies_when: str | None
    invariant: str | None
    next_on_failure: str | None  # where the walk goes if the called path escalates


class Graph(TypedDict):
    path: str
    description: str
    # A chain's steps are contracts, and each edge leads to one that depends on its source.
    is_chain: bool
    applies_when: str | None
    invariant: str | None
    steps: list[GraphStep]
    edges: list[GraphEdge]
    calls: list[GraphCall]  # each before those inside it
    project: str
    status: Status | None  # of the project's latest walk, if that is of this path
    step: str | None
