"""Converts a user's directives, and says what the system does for them. Nothing is written."""

from collections.abc import Mapping
from typing import Any, Literal

from syncd.base.replies.imports import ParsedDirectives, SystemTask
from syncd.operations import registry
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def parse_user_directive(
    repository: Repository,
    directive_input: str,
    user_id: str | None = None,
    *,
    format: Literal["csv", "json", "yaml"] | None = None,
) -> ParsedDirectives:
    """Convert CSV, JSON or YAML text to directives and helpers, as `import_directives` does."""
    return repository._caller.call(
        registry.parse_directives, text=directive_input, user_id=user_id, format=format
    )


@checked
def map_user_directive_to_system_task(
    repository: Repository,
    user_directive_id: str,
    directive_data: Mapping[str, Any] | None = None,
    *,
    worktree: bool = False,
) -> list[SystemTask]:
    """List the trigger, then the helpers in the order that they run, with parameters filled in.

    `directive_data` is what `parse_user_directive` returned, one of its directives, or a
    definition. Without it, the directive is the repository's.
    """
    data = None if directive_data is None else dict(directive_data)
    return repository._caller.call(
        registry.system_tasks, name=user_directive_id, data=data, worktree=worktree
    )
