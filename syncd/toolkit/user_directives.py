"""Where a user directive stands, and what its firing is made of."""

from syncd.base.replies.triggers import DirectiveStatus, FiringStep
from syncd.operations import registry
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def get_user_directive_workflow_steps(
    repository: Repository, user_directive_id: str
) -> list[FiringStep]:
    """List the steps of a triggered directive, each with its status in the latest firing."""
    return repository._caller.call(registry.workflow_steps, name=user_directive_id)


@checked
def get_user_directive_status(repository: Repository, user_directive_id: str) -> DirectiveStatus:
    """Return a triggered directive's status in this clone."""
    return repository._caller.call(registry.automation, name=user_directive_id)["status"]
