"""From what someone typed to a suite's iteration or run."""

from functools import cache, cached_property, partial

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.evals import Comment, Iteration, Run
from syncd.base.wording import did_you_mean, some
from syncd.core.engine.scores.match_cases import marks_of, paired
from syncd.evals.iteration import Origin
from syncd.evals.lineage import origin_of
from syncd.evals.load import find_runnable_suite, resolve_suite_name
from syncd.evals.suite import Suite
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import load_revision_quietly
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.evals.tables import SHORT_ID

_SHORTEST_ID = 4


class History:
    """One suite's iterations. There is at least one."""

    def __init__(self, checkout: Checkout, suite: str) -> None:
        self.logbook = Logbook(checkout.records().database)
        self.suite = resolve_suite_name(
            suite,
            sorted(
                {*self.logbook.suites(), *load_revision_quietly(checkout, "HEAD").names("suite")}
            ),
        )
        self.iterations = self.logbook.iterations(self.suite)
        self._checkout = checkout
        self._revision = partial(load_revision_quietly, checkout)
        if not self.iterations:
            raise Refusal(
                Code.NO_RESULTS,
                f"the suite {self.suite} has no results",
                f"run `syncd eval {self.suite}`",
            )

    @cached_property
    def _in_work_tree(self) -> Suite | None:
        return find_runnable_suite(self._revision(None), self.suite)

    def at(self, rev: str | None) -> Iteration | None:
        """The iteration with the content of a revision, or of the work tree."""
        suite = (
            self._in_work_tree
            if rev is None
            else find_runnable_suite(self._revision(rev), self.suite)
        )
        return self.logbook.current(suite.content) if suite else None

    @cached_property
    def present(self) -> tuple[Iteration, bool]:
        """The work tree's, else that of its last edit, else HEAD's, else the latest; and whether it is the first."""
        if current := self.at(None):
            return current, True
        edited = self.logbook.last_edit_of(self.suite, self._checkout.store.head().commit)
        return edited or self.at("HEAD") or self.iterations[-1], False

    def origin(self, iteration: Iteration) -> Origin:
        """What git shows, for the work tree's iteration. Of the others only the records tell."""
        if self._in_work_tree is None or self.present != (iteration, True):
            return Origin(None, None)
        return origin_of(self._checkout, self._in_work_tree, self.logbook, self._revision)

    def before(self, iteration: Iteration) -> Iteration | None:
        return self.logbook.before(iteration, self.origin(iteration).replaced)

    def feedback(self, iteration: Iteration) -> dict[str, list[Comment]]:
        """On each of its cases, in any iteration and under any former id."""
        marks = cache(lambda one: marks_of(self.logbook.runs(one)))
        order = [one["id"] for one in self.iterations]

        @cache
        def ids(other: str) -> dict[str, str]:
            # Between iterations that are far apart, a row's number may have gone to another case.
            is_adjacent = abs(order.index(other) - order.index(iteration["id"])) <= 1
            return paired(marks(other), marks(iteration["id"]), by_id=is_adjacent)

        found: dict[str, list[Comment]] = {}
        for other, case, comment in self.logbook.feedback(self.suite):
            if case in ids(other):
                found.setdefault(ids(other)[case], []).append(comment)
        return found

    def by_default(self) -> Iteration:
        found, is_current = self.present
        if not is_current:
            self._checkout.warn(
                f"{self.suite} has no results for the files as they are, so this is iteration {found['number']};"
                f" `syncd eval {self.suite}` measures them"
            )
        return found

    def warn_if_incomplete(self, iteration: Iteration) -> None:
        if not iteration["complete"]:
            done = f"{iteration['finished']:,} of {iteration['cases']:,} cases have results"
            self._checkout.warn(f"iteration {iteration['number']} is incomplete: {done}")

    def named(self, typed: str | int) -> Iteration:
        """By its number, its id or a revision."""
        name = str(typed).strip()
        if found := [one for one in self.iterations if str(one["number"]) == name]:
            return found[0]
        is_number = name.isdecimal() and len(name) < SHORT_ID - 1
        found = [one for one in self.iterations if one["id"].startswith(name.lower())]
        if len(found) == 1 and len(name) >= _SHORTEST_ID and not is_number:
            return found[0]
        numbers = f"its iterations go from {self.iterations[0]['number']} to {self.iterations[-1]['number']}"
        absent = Refusal(
            Code.NOT_FOUND,
            f"{self.suite} has no iteration `{name}`",
            f"give a number, an id or a revision; {numbers}",
        )
        if is_number:
            raise absent
        try:
            iteration = self.at(name)
        except UsageError:
            raise absent from None
        if iteration is None:
            hint = (
                f"run `syncd eval {self.suite} --rev {name}`, or `syncd sync` if someone else has"
            )
            raise Refusal(Code.NO_RESULTS, f"{self.suite} has no results for {name}", hint)
        return iteration

    def run(self, iteration: Iteration, case: str) -> Run:
        runs = {
            run["case"]: run
            for run in self.logbook.runs(iteration["id"])
            if run["status"] != "pending"
        }
        if case not in runs:
            message = f"iteration {iteration['number']} of {self.suite} has no run of `{case}`"
            raise Refusal(
                Code.NOT_FOUND, message, did_you_mean(case, runs, f"it has {some(list(runs))}")
            )
        return runs[case]


def find_run(checkout: Checkout, typed: str) -> tuple[History, Iteration, Run]:
    """SUITE/CASE, or SUITE/CASE@ITERATION, which is what a run's id is."""
    suite, slash, rest = typed.partition("/")
    if not (slash and rest):
        raise UsageError(
            Code.USAGE,
            f"`{typed}` does not name a run",
            "write SUITE/CASE, or SUITE/CASE@ITERATION",
        )
    history = History(checkout, suite)
    iteration = history.present[0]
    if "@" in rest and not any(
        run["case"] == rest for run in history.logbook.runs(iteration["id"])
    ):
        rest, _, named = rest.rpartition("@")
        iteration = history.named(named)
    else:
        iteration = history.by_default()
    return history, iteration, history.run(iteration, rest)
