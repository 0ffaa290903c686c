"""`eval --confirm`: measures a suite on a branch and on its base, and repeats what differs."""

from collections.abc import Callable
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Run
from syncd.base.replies.evals import Iteration
from syncd.base.wording import counted, some
from syncd.core.engine.scores.pairs import PairedRuns
from syncd.core.engine.scores.repeat_budget import choose_repeats
from syncd.evals.iteration import SuiteEvaluation
from syncd.evals.logbook.versus import choose_side, compare_iterations, list_breaches
from syncd.evals.recorder import ResultRecorder
from syncd.evals.repeats import CasePair
from syncd.storage.records.eval_records import Confirmation


class _Iterations(NamedTuple):
    before: Iteration
    after: Iteration


class SuiteConfirmation:
    """One suite on both sides. It fills in the result of `head`."""

    def __init__(
        self,
        recorder: ResultRecorder,
        base: SuiteEvaluation | None,
        head: SuiteEvaluation,
        warn: Callable[[str], None],
    ) -> None:
        self._recorder = recorder
        self._base = base  # None if the suite is new.
        self._head = head
        self._warn = warn
        self.result = head.result

    def run(self) -> None:
        """Raises Refusal for what keeps the two sides from being compared in full."""
        try:
            base_refusal = self._measure_base()
            self._head.budget.begin_stage()
            self._head.run()
            if base_refusal:
                raise base_refusal
            self._head.budget.begin_stage()
            self._repeat_differences()
        finally:
            self._report_results()

    def _measure_base(self) -> Refusal | None:
        """Return what kept the base from running, which need not keep the branch from it."""
        base = self._base
        if base is None or base.suite.content == self._head.suite.content:
            return None
        try:
            base.run()
        except Refusal as refusal:
            message = f"at the base, {refusal.message}"
            if refusal.code != Code.EVAL_FAILED:
                return Refusal(refusal.code, message, refusal.remedy)
            # The branch may be the very one that mends it.
            self._warn(f"{base.suite.name}: {message}")
        return None

    def _find_iterations(self) -> _Iterations | None:
        if self._base is None:
            return None
        logbook = self._recorder.open_logbook()
        before = choose_side(logbook, self._base.suite, is_base=True)
        after = choose_side(logbook, self._head.suite, is_base=False)
        return _Iterations(before.iteration, after.iteration) if before and after else None

    def _repeat_differences(self) -> None:
        base = self._base
        iterations = self._find_iterations()
        if base is None or iterations is None or base.suite.content == self._head.suite.content:
            return
        if base.suite.is_deterministic and self._head.suite.is_deterministic:
            return
        logbook = self._recorder.open_logbook()
        before, after = iterations
        pairs = PairedRuns(logbook.runs(before["id"]), logbook.runs(after["id"])).pairs
        old_cases = {case.id: case for case in base.suite.cases}
        new_cases = {case.id: case for case in self._head.suite.cases}
        cases = {
            pair.case: CasePair(old_cases[pair.old["case"]], new_cases[pair.case]) for pair in pairs
        }

        taken: set[str] = set()
        for confirmation in logbook.find_confirmations(before["id"], after["id"]):
            self._run_batch(base, iterations, confirmation, cases)
            taken.update(entry.case for entry in confirmation.cases)

        costs = {
            name: case.count_calls(base.suite, self._head.suite) for name, case in cases.items()
        }
        choice = choose_repeats(pairs, taken, costs, self._head.budget.left)
        if choice.pairs:
            confirmation = Confirmation(
                against=base.suite.content,
                repeats=choice.repeats,
                among=choice.among,
                cases=[cases[pair.case].name_series() for pair in choice.pairs],
            )
            # It is recorded first, so that breaking off after a bad start changes nothing.
            self._head.record_confirmation(after, confirmation)
            self._run_batch(base, iterations, confirmation, cases)
        if choice.shortfall:
            self._report_shortfall(choice.shortfall)

    def _run_batch(
        self,
        base: SuiteEvaluation,
        iterations: _Iterations,
        confirmation: Confirmation,
        cases: dict[str, CasePair],
    ) -> None:
        chosen = [cases[entry.case] for entry in confirmation.cases if entry.case in cases]
        errors: dict[str, str] = {}
        for side, iteration in ((base, iterations.before), (self._head, iterations.after)):
            targets = [
                target
                for case in chosen
                for target in case.list_targets(confirmation, is_base=side is base)
            ]
            errors |= side.run_repeats(iteration, targets)
        if errors:
            example = next(iter(errors.values()))
            message = f"a repeat of {some(list(errors), 3)} ended in an error: {example}"
            hint = "run it again, which makes only the repeats that are missing"
            raise Refusal(Code.EVAL_FAILED, message, hint)

    def _report_shortfall(self, calls: int) -> None:
        """Raise Refusal if the suite sets its own `max_calls`, and otherwise warn."""
        suite = self._head.suite
        message = (
            f"to repeat every case that fell, {suite.name} needs {counted(calls, 'call')} "
            f"beyond its max_calls of {self._head.budget.limit:,}"
        )
        if not self._head.budget.is_limited:
            self._warn(f"{message}; raise that, or confirm again to go on")
            return
        hint = Hint("raise max_calls, or ", Run("eval", confirm="BASE"), " again to go on")
        raise Refusal(Code.TOO_MANY_CALLS, message, hint)

    def _report_results(self) -> None:
        """Report what a review would go by, in place of the comparison with the commit before."""
        logbook = self._recorder.open_logbook()
        suite = self._head.suite
        self.result["calls"] = self._head.budget.spent or self.result["calls"]
        self.result["spent"] = self._head.budget.meter.report()
        self.result["comparison"] = None
        if self._base and self._base.suite.content == suite.content:
            return
        after = choose_side(logbook, suite, is_base=False)
        if after:
            self.result["breaches"] = list_breaches(logbook, suite, after.iteration)
        iterations = self._find_iterations()
        if iterations:
            self.result["comparison"] = compare_iterations(logbook, *iterations)
