"""Each suite's results at the merge base and at HEAD."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.evals import Comparison, Iteration, Run
from syncd.base.replies.reviews import Override, SuiteReview
from syncd.base.wording import percent
from syncd.core.engine.scores.limits import apply_breaches, find_breaches
from syncd.core.engine.scores.triggers import score_triggers
from syncd.evals.load import find_runnable_suite
from syncd.evals.logbook.versus import Side, choose_side, compare_iterations
from syncd.evals.suite import Suite
from syncd.repo.revision import Revision
from syncd.review.indirect_weakening import find_suite_weakenings, list_changed_files
from syncd.review.slides import SlideFinder
from syncd.storage.index.evals.queries import Logbook

_MOST_FAILING = 20


class Logbooks(NamedTuple):
    own: Logbook
    fork: Logbook | None  # It has the repository's own records too.

    def choose(self, *, is_unverified: bool) -> Logbook:
        return self.fork if self.fork and is_unverified else self.own


class SuiteOutcome(NamedTuple):
    """All that a review finds about one suite."""

    name: str
    review: SuiteReview
    runs: list[Run]  # At HEAD.
    comparison: Comparison | None
    lacks_base: bool  # It is affected, and has no complete results at the merge base.
    weakenings: list[str]  # Those from outside its own file.
    changed_files: list[str]
    overrides: list[Override]


class _Effect(NamedTuple):
    """What a branch did to a suite, whatever its results."""

    is_affected: bool
    weakenings: list[str]
    changed_files: list[str]


class _Results(NamedTuple):
    """A suite's results at one revision."""

    iteration: Iteration | None
    runs: list[Run]
    set_aside: Iteration | None = None  # A forced iteration that would flatter the branch.
    is_unverified: bool = False

    @property
    def is_complete(self) -> bool:
        return self.iteration is not None and self.iteration["complete"]

    @property
    def finished(self) -> int:
        return self.iteration["finished"] if self.iteration else 0


def review_suite(
    name: str,
    former_name: str,
    base: Revision,
    head: Revision,
    logbooks: Logbooks,
    slides: SlideFinder,
) -> SuiteOutcome:
    """Review one suite of HEAD. `former_name` is its name at the merge base."""
    old = find_runnable_suite(base, former_name)
    new = find_runnable_suite(head, name)
    is_affected, weakenings, changed_files = _compare_suites(name, old, new, base, head)

    before = _find_results(old, logbooks, is_base=True, is_affected=is_affected)
    after = _find_results(new, logbooks, is_base=False, is_affected=is_affected)
    breaches = find_breaches(new.document, after.runs) if new and after.iteration else []
    is_unverified = before.is_unverified or after.is_unverified
    logbook = logbooks.choose(is_unverified=is_unverified)
    comparison = _compare_results(logbook, before, after)
    apply_breaches(comparison, breaches)
    slide = slides.find(logbook, old, comparison) if old and comparison else None
    review = SuiteReview(
        suite=name,
        affected=is_affected,
        before=before.iteration,
        after=after.iteration,
        stale=_explain_staleness(after.iteration) if new else _explain_unrunnable(head, name),
        unverified=is_unverified,
        failing=_list_failing(after.runs),
        breaches=breaches,
        slide=slide,
        triggers=score_triggers(new.document, after.runs) if new else None,
        triggers_before=score_triggers(old.document, before.runs) if old else None,
    )
    return SuiteOutcome(
        name=name,
        review=review,
        runs=after.runs,
        comparison=comparison,
        lacks_base=old is not None and is_affected and not before.is_complete,
        weakenings=weakenings,
        changed_files=changed_files,
        overrides=_list_overrides(name, before, after) if is_affected else [],
    )


def _compare_suites(
    name: str, old: Suite | None, new: Suite | None, base: Revision, head: Revision
) -> _Effect:
    """Compare a suite's two sides. One that is absent, or cannot run, is None."""
    if old and new:
        weakenings = list(find_suite_weakenings(old, new))
        changed_files = list_changed_files(old.files(), new.files())
        return _Effect(old.content != new.content, weakenings, changed_files)
    if old and name in head.names("suite"):
        return _Effect(True, ["it has no subject now"], [])
    if old or new:
        return _Effect(True, [], [])
    return _Effect(_identify_definition(base, name) != _identify_definition(head, name), [], [])


def _find_results(
    suite: Suite | None, logbooks: Logbooks, *, is_base: bool, is_affected: bool
) -> _Results:
    """Return a suite's results. A fork's count only where the repository's own fall short."""
    if suite is None:
        return _Results(None, [])

    def read_results(logbook: Logbook) -> _Results:
        side = choose_side(logbook, suite, is_base=is_base)
        if side is None:
            return _Results(None, [])
        if side.set_aside and not is_affected:
            side = Side(side.set_aside)  # There is no change for it to flatter.
        return _Results(side.iteration, logbook.runs(side.iteration["id"]), side.set_aside)

    own = read_results(logbooks.own)
    if own.is_complete or logbooks.fork is None:
        return own
    forked = read_results(logbooks.fork)
    return forked._replace(is_unverified=True) if forked.finished > own.finished else own


def _compare_results(logbook: Logbook, before: _Results, after: _Results) -> Comparison | None:
    if before.iteration is None or after.iteration is None:
        return None
    return compare_iterations(logbook, before.iteration, after.iteration)


def _list_failing(runs: list[Run]) -> list[Run]:
    return [run for run in runs if run["status"] in ("failed", "error")][:_MOST_FAILING]


def _identify_definition(revision: Revision, name: str) -> object:
    """Return a value that tells whether a suite that cannot run has changed."""
    if name in revision.names("suite"):
        return revision.document("suite", name)
    return "broken" if name in revision.broken("suite") else "absent"


def _explain_unrunnable(revision: Revision, name: str) -> str:
    return "it has errors" if name in revision.broken("suite") else "it has no subject"


def _explain_staleness(iteration: Iteration | None) -> str | None:
    if iteration is None:
        return "it has not run since it changed"
    if iteration["complete"]:
        return None
    reason = f"{iteration['finished']:,} of its {iteration['cases']:,} cases have results"
    if iteration["errors"]:
        reason += f", and {iteration['errors']:,} ended in an error"
    return reason


def _list_overrides(suite: str, before: _Results, after: _Results) -> list[Override]:
    """List the overrides that bear on this change's results, whenever they were given.

    Lowering the base flatters a change as much as raising HEAD.
    """
    overrides = list(_find_overruled(suite, after.runs, is_base=False))
    given_at_head = {(override["author"], override["time"]) for override in overrides}
    for override in _find_overruled(suite, before.runs, is_base=True):
        if (override["author"], override["time"]) not in given_at_head:
            overrides.append(override)
    overrides += _find_flattering_rerun(suite, after, is_base=False)
    overrides += _find_flattering_rerun(suite, before, is_base=True)
    return overrides


def _find_overruled(suite: str, runs: list[Run], *, is_base: bool) -> Iterator[Override]:
    """Yield the verdicts that people overruled. At the base, only those that now fail matter."""
    where = " at the base" if is_base else ""
    for run in runs:
        for result in run["assertion_results"]:
            if "overruled" not in result or (is_base and result["passed"]):
                continue
            verdict = "pass" if result["passed"] else "fail"
            what = f"overruled {suite}/{run['case']}{where} to {verdict}: {result['text']}"
            yield Override(kind="verdict", what=what, **result["overruled"])


def _find_flattering_rerun(suite: str, results: _Results, *, is_base: bool) -> Iterator[Override]:
    """Yield the forced iteration, if it was set aside for raising HEAD or lowering the base."""
    latest = results.set_aside
    first = results.iteration
    if latest is None or first is None:
        return
    rate = latest["pass_rate"] or 0
    first_rate = first["pass_rate"] or 0
    where = " at the base" if is_base else ""
    rates = f"{percent(rate)}, where iteration {first['number']} had {percent(first_rate)}"
    yield Override(
        kind="force",
        what=f"ran {suite} again{where} with --force, and got {rates}",
        reason=latest["notes"],
        author=latest["author"],
        time=latest["time"],
    )
