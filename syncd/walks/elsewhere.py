"""Finds the walk that an agent left behind when it moved to another worktree."""

from syncd.base.actor import could_be_same
from syncd.base.hints import Call, Hint
from syncd.base.wording import printable
from syncd.repo.checkout import Checkout
from syncd.repo.default_project import read_default_project
from syncd.storage.git.worktrees import list_worktrees


def explain_walk_elsewhere(checkout: Checkout) -> Hint | None:
    """Say where the caller's unfinished walk is, if it is in another worktree."""
    others = list_worktrees(checkout.location)[1:]
    actor = checkout.actor() if others else None
    if actor is None:
        return None
    records = checkout.records()
    for worktree in others:
        project = read_default_project(worktree)
        head = records.latest_record(project) if project else None
        if head is None or head.walk is None or head.walk.has_ended:
            continue
        if could_be_same(head.acted_by, actor):
            return Hint(
                f"your walk of {head.walk.path} is in {printable(worktree.top)}, "
                f"and you are now in {printable(checkout.location.top)}. "
                "Go back there to finish it, or begin again here with ",
                Call("start", head.walk.path),
                " before you edit: a walk counts only the changes made after it starts",
            )
    return None
