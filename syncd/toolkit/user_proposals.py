"""User directives on their way through a merge request."""

from syncd.base.replies.proposals import ProposalState
from syncd.operations import registry
from syncd.toolkit.arguments import checked
from syncd.toolkit.repository import Repository


@checked
def git_commit_user_directive_change(
    repository: Repository, user_directive_id: str, commit_message: str, user_id: str | None = None
) -> str:
    """Propose the directive's edited file with its changed helpers, and return the commit's id.

    Nothing is pushed. The author is git's user, and the message names `user_id` as the one who
    asked.
    """
    return repository._caller.call(
        registry.commit_directive, name=user_directive_id, message=commit_message, user=user_id
    )


@checked
def git_merge_user_directive_changes(
    repository: Repository,
    user_directive_id: str,
    git_branch: str | None = None,
    commit_id: str | None = None,
) -> ProposalState:
    """Push the directive's proposal, open its merge request, and return how that stands.

    A person merges it. `git_branch`, or the `commit_id` that it ends at, picks one proposal among
    several.
    """
    return repository._caller.call(
        registry.request_directive, name=user_directive_id, branch=git_branch, commit=commit_id
    )
