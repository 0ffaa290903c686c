"""The tables of the definitions index. A name that starts with `_` is private.

Every command reads this module, so what only compiling needs belongs in rows.py.
"""

from syncd.storage.index.chains import tables as chain_tables
from syncd.storage.index.database import Schema, Table
from syncd.storage.index.triggers import tables as trigger_tables

_BY_FILE = ("file",)
# search_words.py has dealt with all that is not ASCII.
_TOKENIZER = "tokenize = 'porter ascii'"

# Each row of these carries the `file` of its definition, by which it is replaced.
TABLES_BY_FILE = {
    "directives": Table(
        "id name description instructions category parent_directive level:INTEGER keywords "
        "confidence_threshold:FLOAT workflow roadblocks available_when priority:INTEGER "
        "is_user:INTEGER metadata file applies_to always_applies:INTEGER manual_only:INTEGER",
        ("file", "name", "available_when"),
    ),
    "directives_interactions": Table(
        "id source_directive target_directive relation condition priority:INTEGER description "
        "metadata file",
        _BY_FILE,
    ),
    "directive_state_contracts": Table(
        "directive_name requires_state produces_state invalidates_state reports_state file",
        _BY_FILE,
    ),
    "directive_paths": Table(
        "id name path_id path_name description entry_directive exit_directive path_type "
        "applies_when invariant confidence:FLOAT escalate_to is_user:INTEGER snapshot metadata "
        "file",
        _BY_FILE,
    ),
    "directive_path_steps": Table(
        "id path_id step_id step_order:INTEGER directive_name directive_id required:INTEGER "
        "allows_branch:INTEGER branch_condition next_on_success next_on_failure waits_for "
        "max_retries:INTEGER max_visits:INTEGER file",
        ("file", "path_id step_order"),
    ),
    "directive_path_calls": Table(
        "id path_id call_id called_path_id branch_condition next_on_success next_on_failure "
        "max_retries:INTEGER max_visits:INTEGER file",
        _BY_FILE,
    ),
    "_helper_functions": Table(
        "id name description purpose parameters function_signature return_type "
        "implementation_status run metadata file",
        _BY_FILE,
    ),
    "_directive_helpers": Table(
        "id directive_id helper_function_id execution_context sequence_order:FLOAT "
        "is_required:INTEGER parameters_mapping description metadata file",
        _BY_FILE,
    ),
    "_cases": Table(
        "eval_id suite case_id category prompt expected_output assertions file",
        _BY_FILE,
    ),
    **chain_tables.DEFINED,
    **trigger_tables.DEFINED,
    "_keywords": Table("id keyword file", ("file", "keyword")),
    "_references": Table("id kind name file", ("file", "name kind")),
}

SCHEMA = Schema(
    {
        "_meta": Table(
            "id:INTEGER commit_id config broken inputs found_hash edits checksum:INTEGER"
        ),
        "_included_names": Table("name"),
        "_definitions": Table(
            "id:INTEGER file key kind name description document checksum:INTEGER",
            ("file key", "name kind"),
        ),
        "_left_out": Table("file kind name reason", ("name",)),
        "_left_out_waits": Table("id:INTEGER path_id waits_for"),
        "diagnostics": Table(
            "id:INTEGER code severity file line:INTEGER column:INTEGER message hint step trace "
            "start_state"
        ),
        **TABLES_BY_FILE,
    },
    statements=[
        "CREATE VIRTUAL TABLE IF NOT EXISTS _search "
        f"USING fts5(name, keywords, description, {_TOKENIZER})",
        "CREATE VIRTUAL TABLE IF NOT EXISTS _search_instructions "
        f"USING fts5(instructions, {_TOKENIZER})",
        "CREATE INDEX IF NOT EXISTS _manual_only ON directives (file) WHERE manual_only",
    ],
)


def normalize_keyword(text: str) -> str:
    """Spell a keyword as the table `_keywords` does."""
    return " ".join(text.casefold().replace("_", " ").split())
