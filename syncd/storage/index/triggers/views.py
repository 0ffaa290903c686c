"""The public views of user directives.

A directive's status belongs to one clone, so the table `_standings` is filled for each query.
"""

from syncd.storage.index.file_times import FILE_TIMES

STANDINGS = ("name", "description", "status", "trigger", "branch", "next_firing", "last_firing")

_DIRECTIVES = f"""
SELECT
  s.name AS id, s.name AS user_directive_id, s.name, s.name AS directive_name,
  s.description, status, s."trigger", branch, next_firing, last_firing, directive_data,
  json_extract(directive_data, '$.metadata.user_id') AS user_id, file, {FILE_TIMES}
FROM _standings s LEFT JOIN _automations a ON a.id = s.name"""

_PATHS = f"""
SELECT id, id AS user_directive_id, id AS path_name, status, {FILE_TIMES}
FROM _automations JOIN _standings ON name = id WHERE has_path"""

_PATH_STEPS = f"""
SELECT
  id, path AS user_directive_path_id, a.step_id, step_order, step_action, execution_context,
  1 AS is_user_defined, run AS external_system_action,
  coalesce(
    (SELECT replace(w.status, 'active', 'in-progress') FROM walk_steps w
     WHERE w.project_id = s.last_firing AND w.step_id = a.step_id),
    'pending'
  ) AS status,
  {FILE_TIMES}
FROM _automation_steps a JOIN _standings s ON s.name = path"""

_STATE_CONTRACTS = f"""
SELECT
  id, step AS user_directive_path_step_id, 'executing' AS state_name, condition_type, next_state,
  {FILE_TIMES}
FROM _automation_moves"""

_HELPER_FUNCTIONS = """
SELECT DISTINCT
  h.id, u.directive_id AS user_directive_id, h.name, h.parameters, h.purpose,
  h.function_signature, h.status, h.created_at, h.updated_at
FROM _automations a
JOIN _directive_helpers u ON u.directive_id = a.id
JOIN helper_functions h ON h.id = u.helper_function_id"""

VIEWS = {
    "user_directives": _DIRECTIVES,
    "user_directive_paths": _PATHS,
    "user_directive_path_steps": _PATH_STEPS,
    "user_directive_state_contracts": _STATE_CONTRACTS,
    "user_helper_functions": _HELPER_FUNCTIONS,
}
