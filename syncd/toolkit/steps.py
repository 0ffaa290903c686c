"""The steps of a path, apart from any project."""

from collections.abc import Mapping, Sequence

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.core import Value
from syncd.base.replies.paths import Branch, Condition, NextStep, StepRow
from syncd.operations import registry
from syncd.toolkit.arguments import checked
from syncd.toolkit.paths import get_directive_path_summary
from syncd.toolkit.repository import Repository


@checked
def add_step_to_directive_path(
    repository: Repository,
    path_id: str,
    step_order: int | None,
    directive_name: str,
    required: bool | None = None,
    allows_branch: bool | None = None,
    next_on_success: str | None = None,
    next_on_failure: str | None = None,
    *,
    branches: Sequence[Branch] | None = None,
    waits_for: Condition | None = None,
    step_id: str | None = None,
    draft: bool = False,
) -> str:
    """Put a step in a path in the work tree, and return its `step_id`.

    It goes at `step_order`, from 1, or last if that is None. Later steps move down. If that
    directive already stands there, its step is updated instead, and what is None stays as it is.
    The id defaults to the directive's name, numbered if that is taken. `allows_branch` must agree
    with `branches`, so False removes those of an updated step. `draft` lets through errors that
    later calls will mend.
    """
    if allows_branch is not None and allows_branch != bool(branches):
        found = "branches" if branches else "no branches"
        message = f"allows_branch is {allows_branch}, and there are {found}"
        example = 'branches=[{"when": CONDITION, "next": STEP}]'
        hint = f"leave it out; a step branches when it has {example}"
        raise UsageError(Code.BAD_ARGUMENT, message, hint)
    step = {
        "directive": directive_name,
        "id": step_id,
        "required": required,
        "waits_for": waits_for,
        "branches": [] if allows_branch is False else branches,
        "next_on_success": next_on_success,
        "next_on_failure": next_on_failure,
    }
    return repository._caller.call(
        registry.write_step, path=path_id, order=step_order, step=step, draft=draft
    )


@checked
def get_steps_for_directive_path(
    repository: Repository, path_id: str, *, worktree: bool = False
) -> list[StepRow]:
    """List a path's steps, by `step_order`."""
    return get_directive_path_summary(repository, path_id, worktree=worktree)["steps"]


@checked
def get_next_step_in_path(
    repository: Repository,
    path_id: str,
    current_step_order: int,
    *,
    state: Mapping[str, Value] | None = None,
    worktree: bool = False,
) -> NextStep | None:
    """Predict where a walk goes when that step succeeds, or None if it ends.

    After step 0 comes the first. `state` holds the keys before the step, and those that it reports.
    With it, branches are taken and optional steps skipped as in a walk. Without it, no step is
    skipped or held, and only what the step itself sets can take a branch.
    """
    return repository._caller.call(
        registry.step_after,
        path=path_id,
        step=current_step_order,
        state=state,
        worktree=worktree,
    )


@checked
def get_fallback_step(
    repository: Repository, path_id: str, current_step_id: str, *, worktree: bool = False
) -> StepRow | None:
    """Predict where a walk goes when that step fails.

    That is its `next_on_failure`, or onward if it is optional. None if the step is tried again, or
    the walk ends.
    """
    return repository._caller.call(
        registry.fallback_step, path=path_id, step=current_step_id, worktree=worktree
    )


@checked
def get_branch_steps_for_directive_path(
    repository: Repository, path_id: str, *, worktree: bool = False
) -> list[StepRow]:
    """List the steps that have branches, by `step_order`."""
    steps = get_steps_for_directive_path(repository, path_id, worktree=worktree)
    return [step for step in steps if step["allows_branch"]]
