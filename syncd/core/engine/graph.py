"""A path or a chain as steps and edges, for drawing."""

from collections.abc import Collection, Iterator, Mapping

from syncd.base.cycles import sort_by_dependencies
from syncd.base.replies.graphs import Graph, GraphCall, GraphEdge, GraphStep
from syncd.core.definitions.chains.build import build_chain, build_gates
from syncd.core.definitions.chains.model import Chain, Contract, Gate, is_chain
from syncd.core.definitions.conditions.model import ALWAYS, Condition
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import Step
from syncd.core.engine.flat_path import CallRoutes, flatten_path, group_by_call
from syncd.core.engine.transitions import moves


def build_graph(
    name: str,
    document: Document,
    directives: Mapping[str, Document],
    statuses: Mapping[str, str | None],
) -> Graph:
    """Build the graph of a path or a chain. It does not say where any project is."""
    if is_chain(document):
        return build_chain_graph(build_chain(name, document, directives), statuses)
    path = build_path(name, flatten_path(document), directives)
    gates = build_gates(name, document, directives.__getitem__)
    return {
        "path": name,
        "description": document.get("description", ""),
        "is_chain": False,
        "applies_when": _describe_condition(path.applies_when),
        "invariant": _describe_condition(path.invariant),
        "steps": [
            _step_node(step, gate, statuses.get(step.id))
            for step, gate in zip(path.steps.values(), gates, strict=True)
        ],
        "edges": [edge for step in path.steps.values() for edge in _step_edges(step)],
        "calls": list(_describe_calls(document)),
        "project": "",
        "status": None,
        "step": None,
    }


def build_chain_graph(
    chain: Chain, statuses: Mapping[str, str | None], awaited: Collection[str] | None = None
) -> Graph:
    """Build a chain's graph, with each contract after those that it depends on.

    `awaited` are the external dependencies that are not available yet. By default, they are those
    that the specification does not mark as available.
    """
    if awaited is None:
        awaited = {
            dependency["id"]
            for dependency in chain.specified.get("external_dependencies", ())
            if dependency.get("status") != "available"
        }
    order = sort_by_dependencies(
        {name: contract.depends_on for name, contract in chain.contracts.items()}
    )
    contracts = [chain.contracts[name] for name in order]
    return {
        "path": chain.name,
        "description": chain.document.get("description", ""),
        "is_chain": True,
        "applies_when": None,
        "invariant": None,
        "steps": [
            _contract_node(contract, awaited, statuses.get(contract.id)) for contract in contracts
        ],
        "edges": [
            {"source": name, "target": contract.id, "kind": "dependency", "when": None}
            for contract in contracts
            for name in contract.depends_on
        ],
        "calls": [],
        "project": chain.name,
        "status": None,
        "step": None,
    }


def _describe_calls(path: Document) -> Iterator[GraphCall]:
    routes = CallRoutes(path)
    for call_id, steps in group_by_call(path).items():
        call = path["calls"][call_id]
        on_failure = call.get("next_on_failure")
        yield {
            "id": call_id,
            "path": call["path"],
            "steps": steps,
            "applies_when": _describe_condition(parse_condition(call.get("applies_when", True))),
            "invariant": _describe_condition(parse_condition(call.get("invariant", True))),
            "next_on_failure": routes.find_arrival(on_failure) if on_failure else None,
        }


def _step_node(step: Step, gate: Gate, status: str | None) -> GraphStep:
    return {
        "id": step.id,
        "directive": step.directive.name,
        "required": step.required,
        "waits_for": _describe_condition(step.waits_for),
        "requires": _describe_condition(step.directive.requires),
        "gate": _criterion_ids(gate),
        "status": status,
    }


def _contract_node(contract: Contract, awaited: Collection[str], status: str | None) -> GraphStep:
    waits_for = [name for name in contract.needs if name in awaited]
    if contract.spawns:
        waits_for.append(f"the chain {contract.spawns}")
    if contract.path:
        waits_for.append(f"a walk of {contract.path}")
    return {
        "id": contract.id,
        "directive": contract.directive or contract.id,
        "required": True,
        "waits_for": ", ".join(waits_for) or None,
        "requires": None,
        "gate": _criterion_ids(contract.gate),
        "status": status,
    }


def _step_edges(step: Step) -> Iterator[GraphEdge]:
    """Yield the edges that leave a step.

    A retry in place is left out. So is an optional step's way onward, which its success shows.
    """
    *branches, otherwise = moves(step)["success"].exits
    for branch in branches:
        yield {"source": step.id, "target": branch.next, "kind": "branch", "when": str(branch.when)}
    yield {"source": step.id, "target": otherwise.next, "kind": "success", "when": None}
    if step.next_on_failure:
        yield {"source": step.id, "target": step.next_on_failure, "kind": "failure", "when": None}


def _criterion_ids(gate: Gate) -> list[str]:
    if not gate.is_run:
        return []
    return [criterion.id for criterion in gate.criteria]


def _describe_condition(condition: Condition) -> str | None:
    return None if condition is ALWAYS else str(condition)
