"""The public views of user directives. `_standings` is filled for each query, as a status belongs to one clone."""

from syncd.storage.index.definitions.views import TIMES

STANDINGS = ("name", "description", "status", "trigger", "branch", "next_firing", "last_firing")

VIEWS = {
    "user_directives": f"""SELECT s.name AS id, s.name AS user_directive_id, s.name, s.name AS directive_name,
        s.description, status, s."trigger", branch, next_firing, last_firing, directive_data,
        json_extract(directive_data, '$.metadata.user_id') AS user_id, file, {TIMES}
        FROM _standings s LEFT JOIN _automations a ON a.id = s.name""",
    "user_directive_paths": f"""SELECT id, id AS user_directive_id, id AS path_name, status, {TIMES}
        FROM _automations JOIN _standings ON name = id WHERE has_path""",
    "user_directive_path_steps": f"""SELECT id, path AS user_directive_path_id, a.step_id, step_order, step_action,
        execution_context, 1 AS is_user_defined, run AS external_system_action,
        coalesce((SELECT replace(w.status, 'active', 'in-progress') FROM walk_steps w
          WHERE w.project_id = s.last_firing AND w.step_id = a.step_id), 'pending') AS status, {TIMES}
        FROM _automation_steps a JOIN _standings s ON s.name = path""",
    "user_directive_state_contracts": f"""SELECT id, step AS user_directive_path_step_id, 'executing' AS state_name,
        condition_type, next_state, {TIMES} FROM _automation_moves""",
    "user_helper_functions": """SELECT DISTINCT h.id, u.directive_id AS user_directive_id, h.name, h.parameters,
        h.purpose, h.function_signature, h.status, h.created_at, h.updated_at FROM _automations a
        JOIN _directive_helpers u ON u.directive_id = a.id JOIN helper_functions h ON h.id = u.helper_function_id""",
}
