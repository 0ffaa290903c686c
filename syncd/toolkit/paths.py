"""Paths as wholes."""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Value
from syncd.base.replies.paths import Condition, PathRow, PathSummary
from syncd.operations import registry
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def create_or_update_directive_path(
    repository: Repository,
    name: str,
    entry_directive: str | None = None,
    exit_directive: str | None = None,
    path_type: str | None = None,
    applies_when: Condition | None = None,
    confidence: float | None = None,
    *,
    description: str | None = None,
    draft: bool = False,
) -> str:
    """Write a path to the work tree, and return its id, which is its name.

    What is None stays as it is. A new path has the entry and the exit as its steps. An existing one
    gains a first or a last step if it does not already start or end so; it never loses one. `draft`
    lets through errors that later calls will mend.
    """
    settings = {
        "description": description,
        "path_type": path_type,
        "applies_when": applies_when,
        "confidence": confidence,
    }
    return repository._caller.call(
        registry.write_path,
        name=name,
        settings=settings,
        draft=draft,
        first=entry_directive,
        last=exit_directive,
    )


@checked
def get_directive_path_by_id(
    repository: Repository, path_id: str, *, worktree: bool = False
) -> PathRow:
    """Return a path's details. Refuses with `not-found` if there is none."""
    return repository._caller.call(registry.path_row, path=path_id, worktree=worktree)


@checked
def get_directive_path_by_name(
    repository: Repository, path_name: str, *, worktree: bool = False
) -> PathRow | None:
    """Return a path's details, or None if there is none. A broken one is still refused."""
    try:
        return get_directive_path_by_id(repository, path_name, worktree=worktree)
    except Refusal as refusal:
        if refusal.code != Code.NOT_FOUND:
            raise
        return None


@checked
def get_active_directive_paths(
    repository: Repository, current_state: Mapping[str, Value], *, worktree: bool = False
) -> list[PathRow]:
    """List the paths that apply to the state, as `start` ranks them, then those for recovery."""
    return repository._caller.call(
        registry.applicable_paths, state=current_state, worktree=worktree
    )


@checked
def get_directive_path_summary(
    repository: Repository, path_id: str, *, worktree: bool = False
) -> PathSummary:
    """Return a path's details together with its steps."""
    return repository._caller.call(registry.path_summary, path=path_id, worktree=worktree)
