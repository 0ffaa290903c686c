"""Each suite's results at the merge base and at HEAD."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.evals import Comparison, Iteration, Run
from syncd.base.replies.reviews import Override, SuiteReview
from syncd.base.wording import percent
from syncd.core.engine.scores.compare import compare_runs
from syncd.core.engine.scores.statistics import TINY
from syncd.evals.load import find_runnable_suite
from syncd.evals.suite import Suite
from syncd.repo.revision import Revision
from syncd.review.indirect_weakening import indirect_weakenings
from syncd.storage.index.evals.queries import Logbook

_MOST_FAILING = 20


class Results(NamedTuple):
    iteration: Iteration | None
    runs: list[Run]
    is_unverified: bool = False
    first: Iteration | None = None  # of the same content, which --force may have run again


class SuiteOutcome(NamedTuple):
    review: SuiteReview
    runs: list[Run]
    comparison: Comparison | None
    lacks_base: bool
    swaps: list[str]
    files: list[str]
    overrides: list[Override]


def review_suite(
    name: str, was: str, base: Revision, head: Revision, own: Logbook, foreign: Logbook | None
) -> SuiteOutcome:
    """`was` is its name at the merge base."""
    old, new = find_runnable_suite(base, was), find_runnable_suite(head, name)
    before, after = (_results(suite, own, foreign) for suite in (old, new))
    if old and new:
        is_affected = old.content != new.content
    else:
        is_affected = bool(old or new) or _document(base, name) != _document(head, name)
    review = SuiteReview(
        suite=name,
        affected=is_affected,
        before=before.iteration,
        after=after.iteration,
        stale=_why_stale(name, head, new, after.iteration),
        unverified=before.is_unverified or after.is_unverified,
        failing=[run for run in after.runs if run["status"] in ("failed", "error")][:_MOST_FAILING],
    )
    comparison = None
    if before.iteration and after.iteration:
        comparison = compare_runs(before.iteration, before.runs, after.iteration, after.runs)
    lacks_base = bool(
        old and is_affected and not (before.iteration and before.iteration["complete"])
    )
    overrides = list(_overrides(name, before, after)) if is_affected else []
    if old is None or new is None:
        has_lost_it = old is not None and name in head.names("suite")
        return SuiteOutcome(
            review,
            after.runs,
            comparison,
            lacks_base,
            ["it has no subject now"] * has_lost_it,
            [],
            overrides,
        )
    files = _changed_files(old, new)
    return SuiteOutcome(
        review,
        after.runs,
        comparison,
        lacks_base,
        list(indirect_weakenings(old, new)),
        files,
        overrides,
    )


def _overrides(suite: str, before: Results, after: Results) -> Iterator[Override]:
    """Those that bear on this change's results, whenever they were given. Lowering the base flatters a change too."""
    at_head = list(_overruled(suite, after.runs, "", (True, False)))
    yield from at_head
    given = {(one["author"], one["time"]) for one in at_head}
    at_base = _overruled(suite, before.runs, " at the base", (False,))
    yield from (one for one in at_base if (one["author"], one["time"]) not in given)
    for results, where, sign in ((after, "", 1), (before, " at the base", -1)):
        now, first = results.iteration, results.first
        if not (now and first and now["complete"]):
            continue
        rate, first_rate = now["pass_rate"] or 0, first["pass_rate"] or 0
        if sign * (rate - first_rate) > TINY:
            rates = f"{percent(rate)}, where iteration {first['number']} had {percent(first_rate)}"
            what = f"ran {suite} again{where} with --force, and got {rates}"
            yield Override(
                kind="force", what=what, reason=now["notes"], author=now["author"], time=now["time"]
            )


def _overruled(
    suite: str, runs: list[Run], where: str, verdicts: tuple[bool, ...]
) -> Iterator[Override]:
    for run in runs:
        for result in run["assertion_results"]:
            if (overruled := result.get("overruled")) and bool(result["passed"]) in verdicts:
                verdict = "pass" if result["passed"] else "fail"
                what = f"overruled {suite}/{run['case']}{where} to {verdict}: {result['text']}"
                yield Override(kind="verdict", what=what, **overruled)


def _changed_files(old: Suite, new: Suite) -> list[str]:
    before = old.files()
    return [file for file, blob in new.files().items() if before.get(file, blob) != blob]


def _document(library: Revision, name: str) -> object:
    return (
        library.document("suite", name)
        if name in library.names("suite")
        else name in library.broken("suite")
    )


def _results(suite: Suite | None, own: Logbook, foreign: Logbook | None) -> Results:
    """A fork's records count only where the repository's own fall short."""
    if suite is None:
        return Results(None, [])
    found = own.current(suite.content)
    theirs = (
        foreign.current(suite.content) if foreign and not (found and found["complete"]) else None
    )
    if foreign and theirs and theirs["finished"] > (found["finished"] if found else 0):
        return Results(theirs, foreign.runs(theirs["id"]), True, foreign.first_of(suite.content))
    return Results(
        found, own.runs(found["id"]) if found else [], False, own.first_of(suite.content)
    )


def _why_stale(
    name: str, library: Revision, suite: Suite | None, iteration: Iteration | None
) -> str | None:
    if suite is None:
        return "it has errors" if name in library.broken("suite") else "it has no subject"
    if iteration is None:
        return "it has not run since it changed"
    if not iteration["complete"]:
        errors = f", and {iteration['errors']:,} ended in an error" if iteration["errors"] else ""
        return f"{iteration['finished']:,} of its {iteration['cases']:,} cases have results{errors}"
    return None
