"""The tables of the definitions index, and the rows that each definition puts in them.

A name that starts with `_` is private. Every row carries its `file`, by which it is replaced.
"""

from collections.abc import Iterator
from typing import Any

from syncd.core.definitions.paths.build import full_helpers, full_steps
from syncd.core.definitions.paths.model import Document
from syncd.core.engine.trigger_path import is_required
from syncd.storage.index.chains import tables as chain_tables
from syncd.storage.index.database import Schema, Table, as_json
from syncd.storage.index.triggers import tables as user_tables

Row = dict[str, Any]
_BY_FILE = ("file",)

OWNED = {
    "directives": Table(
        "id name description instructions category parent_directive level:INTEGER keywords confidence_threshold:FLOAT "
        "workflow roadblocks available_when priority:INTEGER is_user:INTEGER metadata file",
        ("file", "name", "available_when"),
    ),
    "directives_interactions": Table(
        "id source_directive target_directive relation condition priority:INTEGER description metadata file",
        _BY_FILE,
    ),
    "directive_state_contracts": Table(
        "directive_name requires_state produces_state invalidates_state reports_state file",
        _BY_FILE,
    ),
    "directive_paths": Table(
        "id name path_id path_name description entry_directive exit_directive path_type applies_when invariant "
        "confidence:FLOAT escalate_to is_user:INTEGER snapshot metadata file",
        _BY_FILE,
    ),
    "directive_path_steps": Table(
        "id path_id step_id step_order:INTEGER directive_name directive_id required:INTEGER allows_branch:INTEGER "
        "branch_condition next_on_success next_on_failure waits_for max_retries:INTEGER max_visits:INTEGER file",
        ("file", "path_id step_order"),
    ),
    "_helper_functions": Table(
        "id name description purpose parameters function_signature return_type implementation_status run metadata file",
        _BY_FILE,
    ),
    "_directive_helpers": Table(
        "id directive_id helper_function_id execution_context sequence_order:FLOAT is_required:INTEGER "
        "parameters_mapping description metadata file",
        _BY_FILE,
    ),
    "_cases": Table(
        "eval_id suite case_id category prompt expected_output assertions file", _BY_FILE
    ),
    **chain_tables.DEFINED,
    **user_tables.DEFINED,
    "_keywords": Table("id keyword file", ("file", "keyword")),
    "_references": Table("id kind name file", ("file", "name kind")),
}

SCHEMA = Schema(
    {
        "_meta": Table("id:INTEGER commit_id config broken inputs"),
        "_definitions": Table(
            "id:INTEGER file key kind name description document", ("file key", "name kind")
        ),
        "_left_out": Table("file kind name reason", ("name",)),
        "_left_out_waits": Table("id:INTEGER path_id waits_for"),
        "diagnostics": Table(
            "id:INTEGER code severity file line:INTEGER column:INTEGER message hint step trace"
        ),
        **OWNED,
    },
    statements=[
        "CREATE VIRTUAL TABLE IF NOT EXISTS _search "
        "USING fts5(name, keywords, description, instructions, tokenize = 'porter unicode61')"
    ],
)


def normal_keyword(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").split())


def directive_rows(name: str, directive: Document) -> Iterator[tuple[str, Row]]:
    as_written = {
        key: as_json(directive.get(key)) for key in ("workflow", "available_when", "metadata")
    }
    defaults = {"keywords": [], "roadblocks": [], "priority": 0}
    named = {"id": name, "name": name, "parent_directive": directive.get("parent")}
    yield "directives", defaults | directive | as_written | named
    contract = ("requires_state", "produces_state", "invalidates_state", "reports_state")
    if any(key in directive for key in contract):
        yield (
            "directive_state_contracts",
            {key: as_json(directive.get(key)) for key in contract} | {"directive_name": name},
        )
    for number, link in enumerate(directive.get("interactions", ()), 1):
        ends = {
            "id": f"{name}/{number}",
            "source_directive": name,
            "target_directive": link["directive"],
        }
        texts = {"condition": as_json(link.get("when")), "metadata": as_json(link.get("metadata"))}
        yield (
            "directives_interactions",
            {"relation": "triggers", "priority": 0} | link | ends | texts,
        )
    for number, use in enumerate(full_helpers(directive), 1):
        ends = {"id": f"{name}/{number}", "directive_id": name, "helper_function_id": use["name"]}
        defaults = {"execution_context": "execution", "sequence_order": number, "is_required": True}
        yield (
            "_directive_helpers",
            defaults | use | ends | {"metadata": as_json(use.get("metadata"))},
        )
    for number, keyword in enumerate(directive.get("keywords", ())):
        yield "_keywords", {"id": f"{name}/{number}", "keyword": normal_keyword(keyword)}


def path_rows(name: str, path: Document, snapshot: str) -> Iterator[tuple[str, Row]]:
    steps = full_steps(path)
    names = dict.fromkeys(("id", "name", "path_id", "path_name"), name)
    ends = {
        "entry_directive": steps[0]["directive"],
        "exit_directive": steps[-1]["directive"],
        "snapshot": snapshot,
    }
    as_written = {key: as_json(path.get(key)) for key in ("applies_when", "invariant", "metadata")}
    yield (
        "directive_paths",
        {"path_type": "canonical", "confidence": 1.0} | path | names | ends | as_written,
    )
    for number, step in enumerate(steps, 1):
        row = {
            "id": f"{name}/{step['id']}",
            "path_id": name,
            "step_id": step["id"],
            "step_order": number,
            "directive_name": step["directive"],
            "directive_id": step["directive"],
            "allows_branch": bool(step.get("branches")),
            "branch_condition": step.get("branches") or None,
            "waits_for": as_json(step.get("waits_for")),
        }
        yield "directive_path_steps", step | row


def suite_rows(name: str, suite: Document) -> Iterator[tuple[str, Row]]:
    for case in suite["cases"]:
        yield (
            "_cases",
            {"assertions": []}
            | case
            | {"eval_id": f"{name}/{case['id']}", "suite": name, "case_id": case["id"]},
        )


def helper_rows(name: str, helper: Document) -> Iterator[tuple[str, Row]]:
    derived = {
        "id": name,
        "name": name,
        "purpose": helper["description"],
        "function_signature": _signature(name, helper),
        "metadata": as_json(helper.get("metadata")),
    }
    yield (
        "_helper_functions",
        {"parameters": [], "implementation_status": "not_implemented"} | helper | derived,
    )


def _signature(name: str, helper: Document) -> str:
    def spelled(parameter: Document) -> str:
        default = (
            "" if is_required(parameter) else f" = {as_json(parameter.get('default')) or 'null'}"
        )
        return f"{parameter['name']}: {parameter.get('type', 'string')}{default}"

    returns = f" -> {helper['return_type']}" if "return_type" in helper else ""
    return f"{name}({', '.join(map(spelled, helper.get('parameters', ())))}){returns}"
