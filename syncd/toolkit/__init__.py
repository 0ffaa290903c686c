"""Helper functions on paths, steps, state contracts, projects and user directives.

Each takes what `syncd.open()` gives, first.

Those that edit write to the work tree and commit nothing. Those that read answer from HEAD, so they
see an edit once it is committed, or at once with `worktree=True`.
"""

from syncd.toolkit.contracts import (
    create_or_update_directive_state_contract,
    get_directive_state_contract,
    validate_state_for_directive,
)
from syncd.toolkit.paths import (
    create_or_update_directive_path,
    get_active_directive_paths,
    get_directive_path_by_id,
    get_directive_path_by_name,
    get_directive_path_summary,
)
from syncd.toolkit.projects import (
    get_current_directive_path_for_project,
    get_git_integration_path_steps,
    get_next_valid_step_in_path,
    get_next_valid_step_in_path_for_project,
    get_project_management_path_steps,
    get_user_preferences_path_steps,
    update_current_path_for_project,
    validate_step_completion_for_project,
)
from syncd.toolkit.steps import (
    add_step_to_directive_path,
    get_branch_steps_for_directive_path,
    get_fallback_step,
    get_next_step_in_path,
    get_steps_for_directive_path,
)
from syncd.toolkit.user_directives import (
    get_user_directive_status,
    get_user_directive_workflow_steps,
)
from syncd.toolkit.user_imports import map_user_directive_to_system_task, parse_user_directive
from syncd.toolkit.user_proposals import (
    git_commit_user_directive_change,
    git_merge_user_directive_changes,
)

__all__ = [
    "add_step_to_directive_path",
    "create_or_update_directive_path",
    "create_or_update_directive_state_contract",
    "get_active_directive_paths",
    "get_branch_steps_for_directive_path",
    "get_current_directive_path_for_project",
    "get_directive_path_by_id",
    "get_directive_path_by_name",
    "get_directive_path_summary",
    "get_directive_state_contract",
    "get_fallback_step",
    "get_git_integration_path_steps",
    "get_next_step_in_path",
    "get_next_valid_step_in_path",
    "get_next_valid_step_in_path_for_project",
    "get_project_management_path_steps",
    "get_steps_for_directive_path",
    "get_user_directive_status",
    "get_user_directive_workflow_steps",
    "get_user_preferences_path_steps",
    "git_commit_user_directive_change",
    "git_merge_user_directive_changes",
    "map_user_directive_to_system_task",
    "parse_user_directive",
    "update_current_path_for_project",
    "validate_state_for_directive",
    "validate_step_completion_for_project",
]
