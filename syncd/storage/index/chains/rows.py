"""Make the index's rows for a chain's definition, and for a snapshot of one."""

from collections.abc import Iterator, Mapping
from typing import Any

from syncd.core.definitions.chains.build import build_chain
from syncd.core.definitions.chains.model import Chain, Contract
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import MAX_RETRIES, PASS_THRESHOLD
from syncd.core.engine.chain import criteria_key
from syncd.storage.index.chains.views import SECTIONS

Row = dict[str, Any]

_MOST_RETRIES = 10**9  # Any clone may have written a snapshot, and SQLite's integers have a limit.


def make_chain_rows(
    name: str, path: Document, directives: Mapping[str, Document], snapshot: str
) -> Iterator[tuple[str, Row]]:
    """Yield the rows that define a chain, each with the name of its table."""
    chain = build_chain(name, path, directives)
    yield "_chains", _make_chain_row(name, chain, snapshot)
    if chain.specification:
        yield "_chain_directives", _make_specification_row(name, chain)
    for number, contract in enumerate(chain.contracts.values(), 1):
        yield "chain_contract_definitions", _make_contract_row(name, contract, number)


def make_pinned_rows(snapshot: str, chain: Chain) -> list[Row]:
    """Make the rows of `_pinned_contracts` for a snapshot."""
    return [
        {
            "id": f"{snapshot}/{contract.id}",
            "snapshot": snapshot,
            "contract": str(contract.id),
            "criteria": criteria_key(contract),
            "spawns": contract.spawns and str(contract.spawns),
            "max_retries": min(contract.max_retries, _MOST_RETRIES),
            "threshold": float(contract.gate.threshold),
            "deliverables": sorted(set(contract.gate.deliverables)),
        }
        for contract in chain.contracts.values()
    ]


def _make_chain_row(name: str, chain: Chain, snapshot: str) -> Row:
    document = chain.document
    specification = chain.specified
    return {
        **document,
        "id": name,
        "evaluation_enabled": document.get("evaluation_enabled", True),
        "default_pass_threshold": document.get("pass_threshold", PASS_THRESHOLD),
        "default_max_retries": document.get("max_retries", MAX_RETRIES),
        "directive_document": specification.get("instructions", specification.get("description")),
        "snapshot": snapshot,
        "unavailable": _describe_unavailable(specification),
    }


def _describe_unavailable(specification: Document) -> dict[str, str]:
    """Describe each external dependency that is not available, by its id."""
    descriptions = {}
    for dependency in specification.get("external_dependencies", ()):
        key = dependency["id"]
        status = dependency.get("status", "pending")
        if status != "available":
            descriptions[key] = f"{dependency.get('name', key)} ({key}), which is {status}"
    return descriptions


def _make_specification_row(name: str, chain: Chain) -> Row:
    defaults: Row = {"version": 1, "source_type": "manual"}
    defaults |= {section: [] for section in SECTIONS}
    return {**defaults, **chain.specified, "chain_id": name, "id": chain.specification}


def _make_contract_row(chain: str, contract: Contract, number: int) -> Row:
    gate = contract.gate
    return {
        "id": f"{chain}/{contract.id}",
        "chain_id": chain,
        "name": contract.id,
        "order_index": number,
        "description": contract.description,
        "directive_name": contract.directive,
        "spawned_chain_id": contract.spawns,
        "path_id": contract.path,
        "depends_on": contract.depends_on,
        "deliverables": gate.deliverables,
        "requirement_ids": contract.requirement_ids,
        "acceptance_criteria": [criterion.document for criterion in gate.criteria],
        "evaluation_enabled": gate.is_enabled,
        "pass_threshold": gate.threshold,
        "max_retries": contract.max_retries,
    }
