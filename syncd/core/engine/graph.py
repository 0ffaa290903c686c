"""A path as steps and edges."""

from collections.abc import Collection, Iterator, Mapping

from syncd.base.cycles import in_order
from syncd.base.replies.graphs import Graph, GraphEdge, GraphStep
from syncd.core.definitions.chains.build import build_chain, gates_of
from syncd.core.definitions.chains.model import Chain, Contract, Gate, is_chain
from syncd.core.definitions.conditions.model import ALWAYS, Condition
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import Document, Step
from syncd.core.engine.transitions import moves


def graph_of(
    name: str,
    path: Document,
    directives: Mapping[str, Document],
    statuses: Mapping[str, str | None],
) -> Graph:
    """With no project's place on it."""
    if is_chain(path):
        return chain_graph(build_chain(name, path, directives), statuses)
    model, gates = build_path(name, path, directives), gates_of(name, path, directives.__getitem__)
    return {
        "path": name,
        "description": path.get("description", ""),
        "is_chain": False,
        "applies_when": _text(model.applies_when),
        "invariant": _text(model.invariant),
        "steps": [
            _step(step, gate, statuses.get(step.id))
            for step, gate in zip(model.steps.values(), gates, strict=True)
        ],
        "edges": [edge for step in model.steps.values() for edge in _edges(step)],
        "project": "",
        "status": None,
        "step": None,
    }


def chain_graph(
    chain: Chain, statuses: Mapping[str, str | None], awaited: Collection[str] | None = None
) -> Graph:
    """Each contract comes after those that it depends on. `awaited` are the external dependencies not yet available."""
    dependencies = chain.specified.get("external_dependencies", ())
    awaited = (
        {one["id"] for one in dependencies if one.get("status") != "available"}
        if awaited is None
        else awaited
    )
    order = in_order({name: one.depends_on for name, one in chain.contracts.items()})
    contracts = [chain.contracts[name] for name in order]
    return {
        "path": chain.name,
        "description": chain.document.get("description", ""),
        "is_chain": True,
        "applies_when": None,
        "invariant": None,
        "steps": [_contract(one, awaited, statuses.get(one.id)) for one in contracts],
        "edges": [
            {"source": name, "target": one.id, "kind": "dependency", "when": None}
            for one in contracts
            for name in one.depends_on
        ],
        "project": chain.name,
        "status": None,
        "step": None,
    }


def _criteria(gate: Gate) -> list[str]:
    return [one.id for one in gate.criteria] if gate.is_run else []


def _text(condition: Condition) -> str | None:
    return None if condition is ALWAYS else str(condition)


def _step(step: Step, gate: Gate, status: str | None) -> GraphStep:
    return {
        "id": step.id,
        "directive": step.directive.name,
        "required": step.required,
        "waits_for": _text(step.waits_for),
        "requires": _text(step.directive.requires),
        "gate": _criteria(gate),
        "status": status,
    }


def _contract(contract: Contract, awaited: Collection[str], status: str | None) -> GraphStep:
    waits_for = [name for name in contract.needs if name in awaited]
    if contract.spawns:
        waits_for.append(f"the chain {contract.spawns}")
    return {
        "id": contract.id,
        "directive": contract.directive or contract.id,
        "required": True,
        "waits_for": ", ".join(waits_for) or None,
        "requires": None,
        "gate": _criteria(contract.gate),
        "status": status,
    }


def _edges(step: Step) -> Iterator[GraphEdge]:
    """A retry in place is left out, and so is an optional step's way onward, which its success already shows."""
    *branches, otherwise = moves(step)["success"].exits
    for branch in branches:
        yield {"source": step.id, "target": branch.next, "kind": "branch", "when": str(branch.when)}
    yield {"source": step.id, "target": otherwise.next, "kind": "success", "when": None}
    if step.next_on_failure:
        yield {"source": step.id, "target": step.next_on_failure, "kind": "failure", "when": None}
