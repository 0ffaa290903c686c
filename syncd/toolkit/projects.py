"""A project's place on a path. A `project_id` of None is the default project.

A walk is pinned to the definitions that it started with, so those are what these answer from.
"""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Value
from syncd.base.replies.paths import NextStep, ProjectStep
from syncd.operations import registry
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def get_current_directive_path_for_project(
    repository: Repository, project_id: str | None = None
) -> str | None:
    """Return the id of the path that the project is walking, or None if it is walking none."""
    return repository._caller.call(registry.current_path, project=project_id)


@checked
def update_current_path_for_project(
    repository: Repository,
    project_id: str | None,
    path_id: str,
    *,
    reason: str | None = None,
    worktree: bool = False,
) -> None:
    """Start a walk of the path, which must apply, unless the project is already walking it.

    An unfinished walk of another path is stopped, with `reason` on record, and the state is kept.
    """
    try:
        repository.start(path_id, project=project_id, worktree=worktree)
    except Refusal as refusal:
        if refusal.code != Code.WALK_UNFINISHED:
            raise
        current = get_current_directive_path_for_project(repository, project_id)
        if current != path_id.removeprefix("path:"):
            reason = reason or f"the project was moved to {path_id}"
            repository.start(path_id, reason=reason, project=project_id, worktree=worktree)


@checked
def get_next_valid_step_in_path_for_project(
    repository: Repository,
    project_id: str | None,
    current_step_order: int,
    *,
    report: Mapping[str, Value] | None = None,
) -> NextStep | None:
    """As `get_next_valid_step_in_path`, with the step given by its order, from 1."""
    return repository._caller.call(
        registry.project_step_after, project=project_id, step=current_step_order, report=report
    )


@checked
def get_next_valid_step_in_path(
    repository: Repository,
    project_id: str | None,
    current_step_name: str,
    *,
    report: Mapping[str, Value] | None = None,
) -> NextStep | None:
    """Predict the step that follows in the project's walk, or None if the walk ends or has ended.

    Changes nothing. After the step that was finished last, that is where the walk stands. For any
    other, or with a `report`, it is where a success would lead. Without a report, each reported key
    has its value in the state, or else its default.
    """
    return repository._caller.call(
        registry.project_step_after, project=project_id, step=current_step_name, report=report
    )


@checked
def validate_step_completion_for_project(
    repository: Repository, project_id: str | None, step_name: str
) -> bool:
    """Tell whether the step succeeded in the project's latest walk, and was not reached again."""
    return repository._caller.call(registry.is_completed, project=project_id, step=step_name)


@checked
def get_project_management_path_steps(
    repository: Repository, project_id: str | None = None, *, worktree: bool = False
) -> list[ProjectStep]:
    """List the steps of `project_task_management_path`, each with the project's status there."""
    return _list_steps(repository, "project_task_management_path", project_id, worktree)


@checked
def get_git_integration_path_steps(
    repository: Repository, project_id: str | None = None, *, worktree: bool = False
) -> list[ProjectStep]:
    """List the steps of `git_version_control_path`, each with the project's status there."""
    return _list_steps(repository, "git_version_control_path", project_id, worktree)


@checked
def get_user_preferences_path_steps(
    repository: Repository, user_id: str | None = None, *, worktree: bool = False
) -> list[ProjectStep]:
    """List the steps of `user_preferences_management_path`, with the project `user_id`'s status."""
    return _list_steps(repository, "user_preferences_management_path", user_id, worktree)


def _list_steps(
    repository: Repository, path: str, project: str | None, worktree: bool
) -> list[ProjectStep]:
    try:
        return repository._caller.call(
            registry.project_steps, path=path, project=project, worktree=worktree
        )
    except Refusal as refusal:
        if refusal.code != Code.NOT_FOUND:
            raise
        raise Refusal(
            Code.NOT_FOUND, refusal.message, "`syncd init --starter` writes it; then commit it"
        ) from None
