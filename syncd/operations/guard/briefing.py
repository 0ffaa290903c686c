"""What a conversation is told when it starts, or has been compacted."""

from collections.abc import Sequence

from syncd.base.replies.guard import Briefing
from syncd.operations.contract_walks import find_walked_claim
from syncd.operations.guard.walks import find_claimed_chain, list_named_walks, load_open_walk
from syncd.operations.next import next_step
from syncd.repo.checkout import Checkout
from syncd.review.cover.rules import load_branch_off_default, load_rules


def brief(
    checkout: Checkout, *, project: str | None = None, named_projects: Sequence[str] = ()
) -> Briefing:
    """Say where the work stands, in the worktree or in a project that the conversation named."""
    with checkout.refreshing_once():
        project = project or _choose_project(checkout, named_projects)
        branch = load_branch_off_default(checkout)
        rules = load_rules(checkout, branch) if branch else []
        return Briefing(
            position=next_step(checkout, project=project),
            names_project=project is not None,
            rules=[f"{rule.files}: {rule.describe_need()}" for rule in rules],
        )


def _choose_project(checkout: Checkout, named_projects: Sequence[str]) -> str | None:
    if load_open_walk(checkout, None) or find_walked_claim(checkout, checkout.project(None)):
        return None
    for walk in list_named_walks(checkout, named_projects):
        if walk.baseline:
            return walk.project.name
    return find_claimed_chain(checkout)
