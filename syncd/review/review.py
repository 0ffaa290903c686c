"""The `review` operation: builds a review, and commits or posts it if asked."""

from collections.abc import Sequence
from functools import partial

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.forges import Posted
from syncd.base.replies.reviews import Review
from syncd.repo.checkout import Checkout
from syncd.review.build import build_review
from syncd.review.recheck.run import run_rechecks
from syncd.review.scorecards import commit_scorecards
from syncd.review.verdict import parse_conditions, settle_verdict


def review(
    checkout: Checkout,
    base: str | None = None,
    *,
    fail_on: Sequence[str] = ("worse",),
    commit: bool = False,
    records_from: str | None = None,
    comment: bool = False,
    request: int | None = None,
    verify: bool = False,
) -> Review:
    """Compare HEAD with its merge base.

    `verify` also runs the criteria that are marked `recheck`, `commit` commits the scorecards, and
    `comment` posts the review on the merge request.
    """
    if request is not None and not comment:
        hint = Hint("add ", Option("comment"))
        raise UsageError(Code.USAGE, "a request's number is only for a comment", hint)
    built = build_review(checkout, base, fail_on=fail_on, records_from=records_from)
    reply = built.review.copy()
    if verify:
        reply["rechecks"] = run_rechecks(checkout, built.rechecks, reply["merge_base"])
        settle_verdict(reply, parse_conditions(fail_on))
    if commit:
        reply["scorecard"] = commit_scorecards(checkout, built.layout, built.suites)
    if comment:
        reply["comment"] = _post_review(checkout, reply, request)
    return reply


def _post_review(checkout: Checkout, review: Review, request: int | None) -> Posted:
    # The forges' clients are slow to load.
    from syncd.proposals.comments import post_comment
    from syncd.review.markdown import render_comment

    return post_comment(checkout, partial(render_comment, review), request)
