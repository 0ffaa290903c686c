"""A cover, as the replies of `review`, `status` and the pre-push hook give it."""

from collections.abc import Iterable

from syncd.base.replies.cover import Unwalked, Waived
from syncd.base.replies.reviews import WalkReview
from syncd.base.wording import printable
from syncd.repo.checkout import Checkout
from syncd.review.cover.cover import Cover, find_cover
from syncd.review.cover.rules import load_branch_off_default, load_rules
from syncd.storage.git.work_tree import inspect_work_tree


def list_unwalked(cover: Cover | None) -> list[Unwalked]:
    reasons = sorted(cover.unwalked.items()) if cover else []
    return [Unwalked(file=printable(file), why=why) for file, why in reasons]


def list_waived(cover: Cover | None) -> list[Waived]:
    waivers = sorted(cover.waived.items()) if cover else []
    return [
        Waived(file=printable(file), reason=waiver.reason, author=waiver.author, time=waiver.time)
        for file, waiver in waivers
    ]


def add_cover_to_walks(walks: Iterable[WalkReview], cover: Cover) -> None:
    """Say of each walk which files it covers, or why it does not count."""
    for described in walks:
        walk = cover.matcher.sources.find_walk(described["id"])
        if walk:
            described["covers"] = sorted(map(printable, cover.walks.get(walk, ())))
            described["fault"] = cover.matcher.find_fault(walk, cover.rules)


def predict_unwalked(checkout: Checkout, commit: str | None = None) -> list[Unwalked]:
    """List what a review against the default branch would find uncovered.

    That is in `commit`, or else in the work tree once its edits are committed.
    """
    branch = load_branch_off_default(checkout, commit)
    if branch is None or not load_rules(checkout, branch):
        return []
    work_tree = None if commit else inspect_work_tree(checkout.store)
    return list_unwalked(find_cover(checkout, branch, work_tree=work_tree))
