"""The private tables of automations: directives that are the user's own, or have a trigger."""

from typing import Any  # SHIM

from syncd.storage.index.database import Table

_BY_FILE = ("file",)

DEFINED = {
    "_automations": Table("id directive_data has_path:INTEGER file", _BY_FILE),
    "_automation_steps": Table(
        "id path step_id step_order:INTEGER step_action execution_context run file", _BY_FILE
    ),
    "_automation_moves": Table("id step condition_type next_state file", _BY_FILE),
}


def user_rows(*arguments: Any) -> Any:  # SHIM: use triggers.rows.make_trigger_rows
    from syncd.storage.index.triggers.rows import make_trigger_rows

    return make_trigger_rows(*arguments)
