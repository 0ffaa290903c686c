"""Finds the iteration or the run that someone means."""

from functools import cache, cached_property, partial
from typing import NamedTuple

from syncd.base import hints
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.evals import Comment, Iteration, Run
from syncd.base.wording import did_you_mean, some
from syncd.core.engine.scores.match_cases import Fingerprint, match_cases
from syncd.evals.histories import name_history, resolve_subject_name, split_history
from syncd.evals.lineage import Origin, find_suite_iteration, trace_origin
from syncd.evals.load import find_runnable_suite, resolve_suite_name
from syncd.evals.suite import Suite
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import load_revision_quietly
from syncd.repo.suite_revision import load_for_suites
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.evals.tables import SHORT_ID

_SHORTEST_ID = 4


class PresentIteration(NamedTuple):
    iteration: Iteration
    is_current: bool  # Whether it is of the work tree's files as they are.


class _LastOrigin:
    """The origin that was last traced, and all that it depends on."""

    basis: object = None
    origin = Origin()


class History:
    """The iterations of SUITE, or of SUITE+NAME. Raises Refusal unless there is at least one."""

    def __init__(self, checkout: Checkout, suite: str) -> None:
        self._checkout = checkout
        self._load_revision = partial(load_revision_quietly, checkout)
        self.logbook = Logbook(checkout.records().database)
        self.suite = self._resolve_name(suite)
        self.iterations = self.logbook.iterations(self.suite)
        if not self.iterations:
            hint = Hint(hints.Run("eval", self.suite))
            raise Refusal(Code.NO_RESULTS, f"the suite {self.suite} has no results", hint)

    @cached_property
    def present(self) -> PresentIteration:
        """The work tree's iteration, else that of its last edit, else HEAD's, else the latest."""
        suite = self._work_tree_suite
        current = self.logbook.find_current(suite.content) if suite else None
        if current:
            return PresentIteration(current, is_current=True)
        last_edit = self.logbook.find_last_edit(self.suite, self._checkout.store.head().commit)
        nearest = last_edit or self._find_at_revision("HEAD") or self.iterations[-1]
        return PresentIteration(nearest, is_current=False)

    def is_current(self, iteration: Iteration) -> bool:
        return self.present.is_current and self.present.iteration == iteration

    def has_present_case(self, case: str) -> bool:
        if not self.logbook.has_case(self.suite, case):
            return False  # This spares working out which iteration is the present one.
        return any(run["case"] == case for run in self.logbook.runs(self.present.iteration["id"]))

    def find_origin(self, iteration: Iteration) -> Origin:
        """Return what git shows of the work tree's iteration. Of others, only the records tell."""
        if self._work_tree_suite is None or not self.is_current(iteration):
            return Origin()
        # Tracing parses the suite at other commits, which a page must not do on each request.
        last = self._checkout.cache(_LastOrigin)
        progress = [(other["id"], other["finished"], other["number"]) for other in self.iterations]
        basis = (self._checkout.store.head().commit, iteration["id"], progress)
        if last.basis != basis:
            load = partial(load_for_suites, self._checkout)
            last.origin = trace_origin(self._checkout, self._work_tree_suite, self.logbook, load)
            last.basis = basis
        return last.origin

    def before(self, iteration: Iteration) -> Iteration | None:
        """Return the complete iteration to compare this one with."""
        return self.logbook.find_previous(iteration, self.find_origin(iteration).replaced)

    def feedback(self, iteration: Iteration) -> dict[str, list[Comment]]:
        """Return the comments on each of its cases, from any iteration and under any former id."""
        order = [other["id"] for other in self.iterations]

        @cache
        def load_marks(iteration_id: str) -> dict[str, Fingerprint]:
            return self.logbook.fingerprints(iteration_id)

        @cache
        def map_case_ids(other_id: str) -> dict[str, str]:
            # Between iterations that are far apart, a row's number may have gone to another case.
            is_adjacent = abs(order.index(other_id) - order.index(iteration["id"])) <= 1
            return match_cases(load_marks(other_id), load_marks(iteration["id"]), by_id=is_adjacent)

        comments: dict[str, list[Comment]] = {}
        for entry in self.logbook.feedback(self.suite):
            case = map_case_ids(entry.iteration).get(entry.case)
            if case is not None:
                comments.setdefault(case, []).append(entry.comment)
        return comments

    def resolve_iteration(self, typed: str | int | None) -> Iteration:
        """Return the iteration with this number, id or revision. By default, the present one."""
        if typed is None:
            self._warn_if_not_current()
            return self.present.iteration
        name = str(typed).strip()
        for iteration in self.iterations:
            if str(iteration["number"]) == name:
                return iteration
        # More digits than this may be the start of an id or of a commit.
        if name.isdecimal() and len(name) < SHORT_ID - 1:
            raise self._refuse_unknown(name)
        matches = [other for other in self.iterations if other["id"].startswith(name.lower())]
        if len(matches) == 1 and len(name) >= _SHORTEST_ID:
            return matches[0]
        return self._resolve_revision(name)

    def require_run(self, iteration: Iteration, case: str) -> Run:
        all_runs = self.logbook.runs(iteration["id"])
        runs = {run["case"]: run for run in all_runs if run["status"] != "pending"}
        if case not in runs and any(run["case"] == case for run in all_runs):
            message = f"`{case}` has not run in iteration {iteration['number']} of {self.suite}"
            hint = Hint(hints.Run("eval", f"{self.suite}/{case}"))
            raise Refusal(Code.NOT_FOUND, message, hint)
        if case not in runs:
            ids = [run["case"] for run in all_runs]
            message = f"iteration {iteration['number']} of {self.suite} has no run of `{case}`"
            raise Refusal(Code.NOT_FOUND, message, did_you_mean(case, ids, f"it has {some(ids)}"))
        return runs[case]

    def warn_if_incomplete(self, iteration: Iteration) -> None:
        if not iteration["complete"]:
            done = f"{iteration['finished']:,} of {iteration['cases']:,} cases have results"
            name = f"iteration {iteration['number']}"
            if split_history(self.suite)[1]:
                name += f" of {self.suite}"
            self._checkout.warn(f"{name} is incomplete: {done}")

    def _resolve_name(self, typed: str) -> str:
        recorded = self.logbook.suites()
        if typed in recorded:
            return typed
        work_tree = self._load_revision(None)
        known = {*self._load_revision("HEAD").names("suite"), *work_tree.names("suite")}
        known.update(split_history(name)[0] for name in recorded)
        suite, subject = split_history(typed)
        suite = resolve_suite_name(suite, sorted(known))
        if subject is None:
            return suite
        # The results of a model outlast its place in .syncd.yaml.
        if name_history(suite, subject) not in recorded:
            subject = resolve_subject_name(work_tree, subject)
        return name_history(suite, subject)

    @cached_property
    def _work_tree_suite(self) -> Suite | None:
        return find_runnable_suite(self._load_revision(None), self.suite)

    def _find_at_revision(self, rev: str) -> Iteration | None:
        return find_suite_iteration(load_for_suites(self._checkout, rev), self.suite, self.logbook)

    def _resolve_revision(self, rev: str) -> Iteration:
        try:
            iteration = self._find_at_revision(rev)
        except UsageError:
            raise self._refuse_unknown(rev) from None
        if iteration is None:
            # The first command is text, as a Call would put quotes around a revision like HEAD~2.
            command = f"`syncd eval {self.suite} --rev {rev}`"
            hint = Hint(
                Hint(f"run {command}", for_agent=f"ask the user to run {command}"),
                ", or ",
                Call("sync"),
                " if someone else has",
            )
            raise Refusal(Code.NO_RESULTS, f"{self.suite} has no results for {rev}", hint)
        return iteration

    def _refuse_unknown(self, name: str) -> Refusal:
        first = self.iterations[0]["number"]
        last = self.iterations[-1]["number"]
        hint = f"give a number, an id or a revision; its iterations go from {first} to {last}"
        return Refusal(Code.NOT_FOUND, f"{self.suite} has no iteration `{name}`", hint)

    def _warn_if_not_current(self) -> None:
        if self.present.is_current:
            return
        warning = Hint(
            f"{self.suite} has no results for the files as they are, ",
            f"so this is iteration {self.present.iteration['number']}; ",
            Call("eval", self.suite),
            " measures them",
        )
        self._checkout.warn(warning)


class ResolvedRun(NamedTuple):
    history: History
    iteration: Iteration
    run: Run


def resolve_run(checkout: Checkout, typed: str) -> ResolvedRun:
    """Find the run SUITE/CASE, or SUITE/CASE@ITERATION, which is the form of a run's id."""
    suite, _, case = typed.partition("/")
    if not case:
        hint = "write SUITE/CASE, or SUITE/CASE@ITERATION"
        raise UsageError(Code.USAGE, f"`{typed}` does not name a run", hint)
    history = History(checkout, suite)
    iteration_name = None
    # A case's own id may have an @ in it.
    if "@" in case and not history.has_present_case(case):
        case, _, iteration_name = case.rpartition("@")
    iteration = history.resolve_iteration(iteration_name)
    return ResolvedRun(history, iteration, history.require_run(iteration, case))
