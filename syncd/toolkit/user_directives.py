"""Where a user directive stands, and what its firing is made of."""

from typing import cast

from syncd.base.replies.triggers import Automation, DirectiveStatus, FiringStep
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def get_user_directive_workflow_steps(
    repository: Repository, user_directive_id: str
) -> list[FiringStep]:
    """The steps of the path that a directive with a trigger gets, each with its status in the latest firing."""
    return cast(
        list[FiringStep], repository._call("toolkit.workflow_steps", name=user_directive_id)
    )


@checked
def get_user_directive_status(repository: Repository, user_directive_id: str) -> DirectiveStatus:
    """Its status in this clone."""
    return cast(Automation, repository._call("toolkit.automation", name=user_directive_id))[
        "status"
    ]
