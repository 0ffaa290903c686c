"""User directives on their way through a merge request."""

from typing import cast

from syncd.base.replies.proposals import ProposalState
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def git_commit_user_directive_change(
    repository: Repository, user_directive_id: str, commit_message: str, user_id: str | None = None
) -> str:
    """Proposes the directive's file in the work tree with its changed helpers, and returns the commit's id.

    Nothing is pushed. The author is git's user, and the message names `user_id` as the one who asked.
    """
    arguments = {"name": user_directive_id, "message": commit_message, "user": user_id}
    return cast(str, repository._call("toolkit.commit_directive", **arguments))


@checked
def git_merge_user_directive_changes(
    repository: Repository,
    user_directive_id: str,
    git_branch: str | None = None,
    commit_id: str | None = None,
) -> ProposalState:
    """Pushes the directive's proposal, opens its merge request, and returns how that stands. A person merges it.

    `git_branch`, or the `commit_id` that it ends at, picks one proposal among several.
    """
    arguments = {"name": user_directive_id, "branch": git_branch, "commit": commit_id}
    return cast(ProposalState, repository._call("toolkit.request_directive", **arguments))
