"""The tables of chains and gates, in the definitions index and in the records index."""

from syncd.storage.index.chains.views import SECTIONS
from syncd.storage.index.database import Table

DEFINED = {
    "_chains": Table(
        "id description specification directive_document evaluation_enabled:INTEGER "
        "default_pass_threshold:FLOAT default_max_retries:INTEGER snapshot unavailable "
        "metadata file",
        ("file",),
    ),
    "_chain_directives": Table(
        f"chain_id id version {' '.join(SECTIONS)} source_type file",
        ("file",),
    ),
    "chain_contract_definitions": Table(
        "id chain_id name order_index:INTEGER description directive_name spawned_chain_id "
        "depends_on deliverables requirement_ids acceptance_criteria evaluation_enabled:INTEGER "
        "pass_threshold:FLOAT max_retries:INTEGER file path_id",
        ("file", "chain_id", "spawned_chain_id"),
    ),
}

RECORDED = {
    # A row for each chain or contract record. A line is named CHAIN or CHAIN/CONTRACT.
    "_chain_lines": Table(
        "id line previous sequence:INTEGER passes:INTEGER snapshot lost:INTEGER",
        ("line", "previous", "lost"),
    ),
    # The last record of each line.
    "_chain_heads": Table("line record snapshot stopped:INTEGER"),
    "_contract_heads": Table(
        "line chain contract record status agent worktree expires criteria work feedback "
        "evaluation",
        ("chain", "contract", "worktree expires"),
    ),
    # What each snapshot defines.
    "_pinned_contracts": Table(
        "id snapshot contract criteria spawns max_retries:INTEGER threshold:FLOAT deliverables",
        ("snapshot", "spawns"),
    ),
    "_pinned_specifications": Table("id document"),
    "_evaluations": Table(
        "id line replaces status snapshot best_score:FLOAT", ("line", "replaces")
    ),
}
