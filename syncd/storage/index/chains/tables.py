"""The tables of chains and gates, in both indexes."""

from collections.abc import Iterator, Mapping
from typing import Any

from syncd.core.definitions.chains.build import PASS_THRESHOLD, build_chain
from syncd.core.definitions.chains.model import Chain
from syncd.core.definitions.paths.build import MAX_RETRIES
from syncd.core.definitions.paths.model import Document
from syncd.core.engine.chain import demand_of
from syncd.storage.index.chains.views import SECTIONS
from syncd.storage.index.database import Table

Row = dict[str, Any]
_BY_FILE = ("file",)

DEFINED = {
    "_chains": Table(
        "id description specification directive_document evaluation_enabled:INTEGER default_pass_threshold:FLOAT "
        "default_max_retries:INTEGER snapshot unavailable metadata file",
        _BY_FILE,
    ),
    "_chain_directives": Table(
        f"chain_id id version {' '.join(SECTIONS)} source_type file", _BY_FILE
    ),
    "chain_contract_definitions": Table(
        "id chain_id name order_index:INTEGER description directive_name spawned_chain_id depends_on deliverables "
        "requirement_ids acceptance_criteria evaluation_enabled:INTEGER pass_threshold:FLOAT max_retries:INTEGER file",
        ("file", "chain_id", "spawned_chain_id"),
    ),
}

RECORDED = {
    "_chain_lines": Table(
        "id line previous sequence:INTEGER passes:INTEGER snapshot lost:INTEGER",
        ("line", "previous", "lost"),
    ),
    "_chain_heads": Table("line record snapshot stopped:INTEGER"),
    "_contract_heads": Table(
        "line chain contract record status agent worktree expires criteria work feedback",
        ("chain", "contract", "worktree expires"),
    ),
    "_pinned_contracts": Table(
        "id snapshot contract criteria spawns max_retries:INTEGER", ("snapshot", "spawns")
    ),
    "_pinned_specifications": Table("id document"),
    "_evaluations": Table("id line replaces", ("line", "replaces")),
}


def chain_rows(
    name: str, path: Document, directives: Mapping[str, Document], snapshot: str
) -> Iterator[tuple[str, Row]]:
    chain = build_chain(name, path, directives)
    specified = chain.specified
    unavailable = {
        one["id"]: f"{one.get('name', one['id'])} ({one['id']}), which is {status}"
        for one in specified.get("external_dependencies", ())
        if (status := one.get("status", "pending")) != "available"
    }
    defaults = {
        "evaluation_enabled": path.get("evaluation_enabled", True),
        "default_pass_threshold": path.get("pass_threshold", PASS_THRESHOLD),
        "default_max_retries": path.get("max_retries", MAX_RETRIES),
    }
    written = specified.get("instructions", specified.get("description"))
    yield (
        "_chains",
        path
        | defaults
        | {
            "id": name,
            "directive_document": written,
            "snapshot": snapshot,
            "unavailable": unavailable,
        },
    )
    if chain.specification:
        blank = {"version": 1, "source_type": "manual"} | {section: [] for section in SECTIONS}
        yield "_chain_directives", blank | specified | {"chain_id": name, "id": chain.specification}
    for number, one in enumerate(chain.contracts.values(), 1):
        yield (
            "chain_contract_definitions",
            {
                "id": f"{name}/{one.id}",
                "chain_id": name,
                "name": one.id,
                "order_index": number,
                "description": one.description,
                "directive_name": one.directive,
                "spawned_chain_id": one.spawns,
                "depends_on": one.depends_on,
                "deliverables": one.gate.deliverables,
                "requirement_ids": one.requirement_ids,
                "acceptance_criteria": [criterion.document for criterion in one.gate.criteria],
                "evaluation_enabled": one.gate.is_enabled,
                "pass_threshold": one.gate.threshold,
                "max_retries": one.max_retries,
            },
        )


def pinned_rows(snapshot: str, chain: Chain) -> list[Row]:
    return [
        {
            "id": f"{snapshot}/{one.id}",
            "snapshot": snapshot,
            "contract": str(one.id),
            "criteria": demand_of(one),
            "spawns": one.spawns and str(one.spawns),
            "max_retries": min(one.max_retries, 10**9),
        }
        for one in chain.contracts.values()
    ]
