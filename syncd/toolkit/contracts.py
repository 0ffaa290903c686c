"""What a directive requires of the state, and does to it."""

from collections.abc import Mapping, Sequence
from typing import Any

from syncd.base.replies.core import Value
from syncd.base.replies.paths import Condition, StateContract
from syncd.operations import registry
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def create_or_update_directive_state_contract(
    repository: Repository,
    directive_name: str,
    requires_state: Condition | None = None,
    produces_state: Mapping[str, Value] | None = None,
    invalidates_state: Sequence[str] | None = None,
    *,
    reports_state: Mapping[str, Any] | None = None,
    draft: bool = False,
) -> None:
    """Write these keys of a directive to the work tree, after proving each path that uses it.

    A value replaces the whole key, an empty one removes it, and None leaves it as it is. `draft`
    lets through errors that later calls will mend.
    """
    contract = {
        "requires_state": requires_state,
        "invalidates_state": invalidates_state,
        "produces_state": produces_state,
        "reports_state": reports_state,
    }
    repository._caller.call(
        registry.write_contract, directive=directive_name, contract=contract, draft=draft
    )


@checked
def get_directive_state_contract(
    repository: Repository, directive_name: str, *, worktree: bool = False
) -> StateContract:
    """Return a directive's state contract, which is empty if it says nothing about the state."""
    return repository._caller.call(registry.contract, directive=directive_name, worktree=worktree)


@checked
def validate_state_for_directive(
    repository: Repository,
    directive_name: str,
    current_state: Mapping[str, Value],
    *,
    worktree: bool = False,
) -> bool:
    """Tell whether the state meets the directive's `requires_state`."""
    return repository._caller.call(
        registry.can_run, directive=directive_name, state=current_state, worktree=worktree
    )
