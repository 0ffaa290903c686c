"""Works out what a branch did to the agent's instructions, and to their results."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from syncd.base.replies.reviews import (
    Change,
    GateReview,
    Override,
    Review,
    StrayPin,
    WalkReview,
    Weakening,
)
from syncd.core.definitions.instructions.sizes import compare_loads
from syncd.core.definitions.layout import Layout
from syncd.core.diff.revisions import RevisionDiff
from syncd.effects.secrets import Masker
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.repo.instruction_warnings import list_new_warnings
from syncd.repo.revisions import require_configured, revision_from_catalog
from syncd.repo.sync.fork_records import open_fork_records
from syncd.review.cover.cover import Cover, find_cover
from syncd.review.cover.replies import add_cover_to_walks, list_unwalked, list_waived
from syncd.review.gates import list_gates
from syncd.review.indirect_weakening import list_weakened_gates
from syncd.review.overrides import list_overrides
from syncd.review.pins import PinChecker
from syncd.review.recheck.plan import PlannedRecheck, RecheckPlanner
from syncd.review.reused_names import exclude_merged_work
from syncd.review.slides import SlideFinder
from syncd.review.suites import Logbooks, SuiteOutcome, review_suite
from syncd.review.untested import find_untested
from syncd.review.verdict import parse_conditions, settle_verdict
from syncd.review.walk_steps import list_walk_steps
from syncd.storage.git.branches import Branch, load_branch
from syncd.storage.git.sources import Committed
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.records.by_branch import BranchRecords
from syncd.storage.index.records.queries import Records


class BuiltReview(NamedTuple):
    """A finished review, and what its scorecards would be made from."""

    review: Review
    suites: list[SuiteOutcome]
    layout: Layout  # At HEAD.
    rechecks: list[PlannedRecheck]


class _BranchWork(NamedTuple):
    """What was recorded on the branch, apart from evals."""

    walks: list[WalkReview]
    stray_pins: list[StrayPin]
    gates: list[GateReview]
    overrides: list[Override]


def build_review(
    checkout: Checkout,
    base: str | None = None,
    *,
    fail_on: Sequence[str] = ("worse",),
    records_from: str | None = None,
) -> BuiltReview:
    """Compare HEAD with its merge base. Nothing is run, recorded, committed or posted."""
    conditions = parse_conditions(fail_on)
    branch = load_branch(checkout.store, base, checkout.remote())
    base_source = Committed(checkout.store, branch.merge_base)
    head_source = Committed(checkout.store, branch.head)
    base_catalog = load_catalog(checkout, base_source)
    head_catalog = load_catalog(checkout, head_source)
    old = revision_from_catalog(checkout, base_catalog, base_source, branch.merge_base)
    new = revision_from_catalog(checkout, head_catalog, head_source, branch.head)
    if not base_catalog.is_configured:
        require_configured(new, "HEAD")
    diff = RevisionDiff(base_catalog, head_catalog)
    warnings = list_new_warnings(checkout, head_catalog, head_source, base_source)

    own = checkout.records()
    with open_fork_records(checkout, records_from) as fork:
        logbooks = Logbooks(Logbook(own.database), Logbook(fork.database) if fork else None)
        slides = SlideFinder(checkout)
        suites = [
            review_suite(name, diff.former.get(("suite", name), name), old, new, logbooks, slides)
            for name in sorted(head_catalog.names["suite"])
            if name.isascii()
        ]
        branch = exclude_merged_work(checkout.store, branch, fork or own)
        cover = find_cover(checkout, branch, fork=fork)
        pins = PinChecker(checkout, branch, base_catalog, head_catalog)
        work = _read_branch_work(branch, own, fork, pins, cover)
        for walk in work.walks:
            walk["steps"] = list_walk_steps(fork or own, walk["id"])
        rechecks = RecheckPlanner(checkout, branch, fork).plan(cover)

    changes = [*diff.changes, *_list_file_changes(suites)]
    weakened = [
        *diff.weakened,
        *_list_weakened_suites(suites),
        *list_weakened_gates(old, new, diff),
    ]
    suite_overrides = [override for suite in suites for override in suite.overrides]
    # A diff quotes the files, and a review is posted where records would have been masked.
    mask = Masker(head_catalog.config)
    review: Review = {
        "verdict": "clear",  # This and `failed` are decided below, from all the rest.
        "failed": [],
        "base": branch.base,
        "merge_base": branch.merge_base,
        "head": branch.head,
        "changes": mask.throughout(changes),
        "diagnostics": diff.new_diagnostics() + warnings,
        "loaded": compare_loads(base_source, head_source),
        "suites": {suite.name: suite.comparison for suite in suites if suite.comparison},
        "results": [suite.review for suite in suites],
        "stale": [suite.name for suite in suites if suite.review["stale"]],
        "missing": [suite.name for suite in suites if suite.lacks_base],
        "weakened": mask.throughout(weakened),
        "untested": list(find_untested(diff, new)),
        "unwalked": mask.throughout(list_unwalked(cover)),
        "waived": list_waived(cover),
        "walks": work.walks,
        "rechecks": mask.throughout([recheck.describe() for recheck in rechecks]),
        "stray_pins": mask.throughout(work.stray_pins),
        "gates": work.gates,
        "overrides": suite_overrides + work.overrides,
        "scorecard": None,
        "comment": None,
    }
    settle_verdict(review, conditions)
    return BuiltReview(review, suites, head_catalog.layout, rechecks)


def _read_branch_work(
    branch: Branch, own: Records, fork: Records | None, pins: PinChecker, cover: Cover | None
) -> _BranchWork:
    """Read the branch's records. What only a fork's records show is marked as unverified."""
    records = fork or own
    # A walk from another branch is this one's too, if this has its work.
    covering = [walk.id for walk in cover.walks] if cover else []
    recorded = BranchRecords(records.database, branch, covering)
    work = _BranchWork(
        walks=recorded.walks(),
        stray_pins=list(pins.find_strays(records, recorded.pins())),
        gates=list_gates(records, recorded.evaluations()),
        overrides=list_overrides(records, recorded),
    )
    if fork:
        verified = BranchRecords(own.database, branch, covering)
        verified_walks = verified.walks()
        verified_evaluations = {evaluation.id for evaluation in verified.evaluations()}
        for walk in work.walks:
            walk["unverified"] = walk not in verified_walks
        for gate in work.gates:
            gate["unverified"] = gate["evaluation"] not in verified_evaluations
    if cover:
        add_cover_to_walks(work.walks, cover)
    return work


def _list_file_changes(suites: Sequence[SuiteOutcome]) -> Iterator[Change]:
    """Yield a change for each file that is no definition, but that a suite reads."""
    for file in sorted({file for suite in suites for file in suite.changed_files}):
        yield Change(
            kind="file",
            name=file,
            file=file,
            change="changed",
            description="",
            details=[],
            affects=[f"suite:{suite.name}" for suite in suites if file in suite.changed_files],
            graph=None,
        )


def _list_weakened_suites(suites: Sequence[SuiteOutcome]) -> Iterator[Weakening]:
    for suite in suites:
        for text in suite.weakenings:
            yield Weakening(kind="suite", name=suite.name, text=text, diff=None)
