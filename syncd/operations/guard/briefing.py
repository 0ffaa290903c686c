"""What a conversation is told when it starts, or has been compacted."""

from collections.abc import Sequence

from syncd.base.replies.guard import Briefing
from syncd.base.wording import counted
from syncd.core.definitions.require import Rule
from syncd.operations.guard.walks import list_named_walks, load_open_walk
from syncd.operations.next import next_step
from syncd.repo.checkout import Checkout
from syncd.review.cover.rules import load_branch_off_default, load_rules
from syncd.storage.records.clock import now


def brief(checkout: Checkout, *, project: str | None = None, named: Sequence[str] = ()) -> Briefing:
    """Say where the work stands. `named` are the projects that the conversation has named."""
    with checkout.refreshing_once():
        project = project or _choose_project(checkout, named)
        branch = load_branch_off_default(checkout)
        rules = load_rules(checkout, branch) if branch else []
        return Briefing(
            position=next_step(checkout, project=project),
            names_project=project is not None,
            rules=[f"{rule.files}: {describe_need(rule)}" for rule in rules],
        )


def describe_need(rule: Rule) -> str:
    need = f"a walk of {rule.describe_paths()}"
    if rule.follow_up:
        need += f", or after one, {rule.follow_up} for up to {counted(rule.max_lines, 'line')}"
    return need


def find_claimed_chain(checkout: Checkout) -> str | None:
    """Return the chain in which this worktree holds a contract."""
    claims = checkout.records().chains.open_claims(checkout.project(None))
    return next((claim.chain for claim in claims if claim.expires > now()), None)


def _choose_project(checkout: Checkout, named: Sequence[str]) -> str | None:
    if load_open_walk(checkout, None):
        return None
    for walk in list_named_walks(checkout, named):
        if walk.baseline:
            return walk.project.name
    return find_claimed_chain(checkout)
