"""A project's place on a path. A `project_id` of None is the default project.

A walk is pinned to the definitions that it started with, so those are what these answer from.
"""

from collections.abc import Mapping
from typing import cast

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Value
from syncd.base.replies.paths import NextStep, ProjectStep
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def get_current_directive_path_for_project(
    repository: Repository, project_id: str | None = None
) -> str | None:
    """The id of the path that the project is walking, or None if it has no unfinished walk."""
    return cast(str | None, repository._call("toolkit.current_path", project=project_id))


@checked
def update_current_path_for_project(
    repository: Repository,
    project_id: str | None,
    path_id: str,
    *,
    reason: str | None = None,
    worktree: bool = False,
) -> None:
    """Starts a walk of the path, which must apply. If the project is already walking it, nothing changes.

    An unfinished walk of another path is stopped, with `reason` on record, and the state is kept.
    """
    try:
        repository.start(path_id, project=project_id, worktree=worktree)
    except Refusal as refusal:
        if refusal.code != Code.WALK_UNFINISHED:
            raise
        if get_current_directive_path_for_project(repository, project_id) != path_id.removeprefix(
            "path:"
        ):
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
    return cast(
        NextStep | None,
        repository._call(
            "toolkit.project_step_after", project=project_id, step=current_step_order, report=report
        ),
    )


@checked
def get_next_valid_step_in_path(
    repository: Repository,
    project_id: str | None,
    current_step_name: str,
    *,
    report: Mapping[str, Value] | None = None,
) -> NextStep | None:
    """The step that follows in the project's walk and state, or None if the walk ends or has ended. Changes nothing.

    After the step that was finished last, that is where the walk stands. For any other, or with a `report`, it is where
    a success would lead. Without a report, each reported key has its value in the state, or else its default.
    """
    return cast(
        NextStep | None,
        repository._call(
            "toolkit.project_step_after", project=project_id, step=current_step_name, report=report
        ),
    )


@checked
def validate_step_completion_for_project(
    repository: Repository, project_id: str | None, step_name: str
) -> bool:
    """Whether the step succeeded in the project's latest walk, and the walk has not come back to it since."""
    return cast(bool, repository._call("toolkit.is_completed", project=project_id, step=step_name))


@checked
def get_project_management_path_steps(
    repository: Repository, project_id: str | None = None, *, worktree: bool = False
) -> list[ProjectStep]:
    """The steps of `project_task_management_path`, each with the project's status there."""
    return _steps(repository, "project_task_management_path", project_id, worktree)


@checked
def get_git_integration_path_steps(
    repository: Repository, project_id: str | None = None, *, worktree: bool = False
) -> list[ProjectStep]:
    """The steps of `git_version_control_path`, each with the project's status there."""
    return _steps(repository, "git_version_control_path", project_id, worktree)


@checked
def get_user_preferences_path_steps(
    repository: Repository, user_id: str | None = None, *, worktree: bool = False
) -> list[ProjectStep]:
    """The steps of `user_preferences_management_path`, each with the status of the project named `user_id`."""
    return _steps(repository, "user_preferences_management_path", user_id, worktree)


def _steps(
    repository: Repository, path: str, project: str | None, worktree: bool
) -> list[ProjectStep]:
    try:
        steps = repository._call(
            "toolkit.project_steps", path=path, project=project, worktree=worktree
        )
    except Refusal as refusal:
        if refusal.code != Code.NOT_FOUND:
            raise
        raise Refusal(
            Code.NOT_FOUND, refusal.message, "`syncd init --starter` writes it; then commit it"
        ) from None
    return cast(list[ProjectStep], steps)
