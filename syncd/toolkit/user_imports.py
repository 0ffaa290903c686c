"""A user's directives, from their own files to what the system does for them. Neither function writes anything."""

from collections.abc import Mapping
from typing import Any, Literal, cast

from syncd.base.replies.imports import ParsedDirectives, SystemTask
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
    """The directives in CSV, JSON or YAML text, as `import_directives` converts them, with helpers and problems."""
    arguments = {"text": directive_input, "user_id": user_id, "format": format}
    return cast(ParsedDirectives, repository._call("toolkit.parse_directives", **arguments))


@checked
def map_user_directive_to_system_task(
    repository: Repository,
    user_directive_id: str,
    directive_data: Mapping[str, Any] | None = None,
    *,
    worktree: bool = False,
) -> list[SystemTask]:
    """The trigger, then the helpers in the order that they run, with their parameters filled in.

    `directive_data` is what `parse_user_directive` returned, one of its directives, or a definition. Without it, the
    directive is the repository's.
    """
    arguments = {"name": user_directive_id, "data": directive_data, "worktree": worktree}
    return cast(list[SystemTask], repository._call("toolkit.system_tasks", **arguments))
