"""The private tables of automations: directives that are the user's own, or have a trigger."""

from syncd.storage.index.database import Table

_BY_FILE = ("file",)

DEFINED = {
    "_automations": Table("id directive_data has_path:INTEGER file", _BY_FILE),
    "_automation_steps": Table(
        "id path step_id step_order:INTEGER step_action execution_context run file", _BY_FILE
    ),
    "_automation_moves": Table("id step condition_type next_state file", _BY_FILE),
}
