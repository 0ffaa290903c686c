"""What a branch did to the agent's instructions, and to their results."""

from collections.abc import Iterator, Sequence
from typing import Literal

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.reviews import Change, Review, Weakening
from syncd.base.wording import did_you_mean
from syncd.core.diff.revisions import Revisions
from syncd.effects.secrets import Masker
from syncd.repo.check import catalog_of
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import require_configured, revision_from_catalog
from syncd.repo.sync.fork_records import with_records_from
from syncd.review.indirect_weakening import gate_swaps
from syncd.review.outline import failing_uncompared, overrulings
from syncd.review.scorecards import commit_scorecards
from syncd.review.suites import SuiteOutcome, review_suite
from syncd.storage.git.branches import Branch, branch_from
from syncd.storage.git.sources import Committed
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.records.by_branch import BranchRecords
from syncd.storage.index.records.queries import Records

_CONDITIONS = ("worse", "regressed", "stale", "weakened")


def review(
    checkout: Checkout,
    base: str | None = None,
    *,
    fail_on: Sequence[str] = ("worse",),
    commit: bool = False,
    records_from: str | None = None,
    comment: bool = False,
    request: int | None = None,
) -> Review:
    """Compares HEAD with its merge base. `commit` also commits the scorecards, and `comment` posts the review."""
    if request is not None and not comment:
        raise UsageError(Code.USAGE, "a request's number is only for a comment", "add --comment")
    conditions = _conditions(fail_on)
    branch = branch_from(checkout.store, base, checkout.remote())
    sources = [Committed(checkout.store, one) for one in (branch.merge_base, branch.head)]
    old, new = (catalog_of(checkout, source) for source in sources)
    libraries = (
        revision_from_catalog(old, sources[0], branch.merge_base),
        revision_from_catalog(new, sources[1], branch.head),
    )
    if not old.is_configured:
        require_configured(libraries[1], "HEAD")
    revisions, own = Revisions(old, new), checkout.records()
    with with_records_from(checkout, records_from) as foreign:
        logbooks = Logbook(own.database), Logbook(foreign.database) if foreign else None
        suites = [
            review_suite(name, revisions.former.get(("suite", name), name), *libraries, *logbooks)
            for name in sorted(new.names["suite"])
            if name.isascii()
        ]
        result = _assemble(branch, revisions, suites)
        _add_records(result, branch, own, foreign, suites)
    result["weakened"] += _weakened_gates(*libraries, revisions)
    # A diff quotes the files, and a review is posted where records would have been masked.
    mask = Masker(new.config).throughout
    result["changes"], result["weakened"] = mask(result["changes"]), mask(result["weakened"])
    result["failed"] = [condition for condition in conditions if _holds(condition, result)]
    result["verdict"] = _verdict(result)
    if commit:
        result["scorecard"] = commit_scorecards(checkout, new.layout, suites)
    if comment:
        from syncd.proposals.merge_requests import post_comment
        from syncd.review.markdown import review_markdown

        result["comment"] = post_comment(
            checkout, lambda room: review_markdown(result, room), request
        )
    return result


def _conditions(typed: Sequence[str]) -> list[str]:
    words = [
        word.strip()
        for one in ([typed] if isinstance(typed, str) else typed)
        for word in one.split(",")
    ]
    for word in words:
        if word not in (*_CONDITIONS, "none"):
            hint = did_you_mean(word, _CONDITIONS, f"give {', '.join(_CONDITIONS)} or none")
            raise UsageError(Code.USAGE, f"a review cannot fail on `{word}`", hint)
    return [condition for condition in _CONDITIONS if condition in words]


def _assemble(branch: Branch, revisions: Revisions, suites: list[SuiteOutcome]) -> Review:
    swapped = [
        Weakening(kind="suite", name=one.review["suite"], text=text, diff=None)
        for one in suites
        for text in one.swaps
    ]
    return {
        "verdict": "clear",
        "failed": [],
        "base": branch.base,
        "merge_base": branch.merge_base,
        "head": branch.head,
        "changes": [*revisions.changes, *_file_changes(suites)],
        "diagnostics": revisions.new_diagnostics(),
        "suites": {one.review["suite"]: one.comparison for one in suites if one.comparison},
        "results": [one.review for one in suites],
        "stale": [one.review["suite"] for one in suites if one.review["stale"]],
        "missing": [one.review["suite"] for one in suites if one.lacks_base],
        "weakened": revisions.weakened + swapped,
        "walks": [],
        "gates": [],
        "overrides": [],
        "scorecard": None,
        "comment": None,
    }


def _weakened_gates(base: Revision, head: Revision, revisions: Revisions) -> Iterator[Weakening]:
    known = set(base.names("path"))
    for name in head.names("path"):
        if (former := revisions.former.get(("path", name), name)) in known:
            for text in gate_swaps(base, head, former, name):
                yield Weakening(kind="path", name=name, text=text, diff=None)


def _file_changes(suites: list[SuiteOutcome]) -> Iterator[Change]:
    for file in sorted({file for one in suites for file in one.files}):
        affects = [f"suite:{one.review['suite']}" for one in suites if file in one.files]
        yield Change(
            kind="file",
            name=file,
            file=file,
            change="changed",
            description="",
            details=[],
            affects=affects,
            graph=None,
        )


def _add_records(
    result: Review,
    branch: Branch,
    own: Records,
    foreign: Records | None,
    suites: list[SuiteOutcome],
) -> None:
    recorded = BranchRecords((foreign or own).database, branch.names, branch.commits)
    result["walks"], result["gates"] = recorded.walks(), recorded.gates()
    if foreign:
        verified = BranchRecords(own.database, branch.names, branch.commits)
        walks, gates = verified.walks(), verified.gates()
        for walk in result["walks"]:
            walk["unverified"] = walk not in walks
        for gate in result["gates"]:
            gate["unverified"] = gate not in gates
    result["overrides"] = [
        *(override for one in suites for override in one.overrides),
        *recorded.overrides(),
    ]


def _holds(condition: str, result: Review) -> bool:
    comparisons = result["suites"].values()
    return {
        "worse": any(one["verdict"] == "worse" for one in comparisons),
        "regressed": any(one["regressed"] or one["slipped"] for one in comparisons),
        "stale": bool(result["stale"]),
        "weakened": bool(result["weakened"]),
    }[condition]


def _verdict(result: Review) -> Literal["worse", "attention", "better", "clear"]:
    if _holds("worse", result):
        return "worse"
    affected = [one for one in result["results"] if one["affected"]]
    if (
        any((result["failed"], result["weakened"], result["diagnostics"], result["missing"]))
        or any(one["stale"] or one["unverified"] for one in affected)
        or any(failing_uncompared(one, result["suites"].get(one["suite"])) for one in affected)
        or not all(gate["passed"] for gate in result["gates"])
        or overrulings(result)
        or _holds("regressed", result)
    ):
        return "attention"
    return (
        "better"
        if any(one["verdict"] == "better" for one in result["suites"].values())
        else "clear"
    )
