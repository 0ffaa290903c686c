"""The course of one `improve`: a search on some cases, and one look at the others."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from syncd.base.canonical import hash_values
from syncd.base.replies.evals import Run
from syncd.base.replies.improvements import Conclusion, Improved, TriedCandidate
from syncd.base.wording import counted, some
from syncd.core.engine.scores.rates import mean
from syncd.improve.allowance import GO_ON, BudgetSpent, Expense
from syncd.improve.protocols import NEW_LOOK, Texts, Trial
from syncd.improve.search import Search, SearchContext
from syncd.improve.split import Split
from syncd.improve.verdict import can_be_better, count_fewest_cases, measure_change

# The winner may be longer than the texts that the estimate comes from.
_COST_MARGIN = 1.5


class Start(NamedTuple):
    """A suite's instructions, and what its logbook has on them."""

    suite: str
    content: str  # The suite's hash.
    texts: Texts
    split: Split
    runs: Mapping[str, Run]  # By case, for those that have run.
    feedback: Mapping[str, Sequence[str]]

    def list_runs(self, cases: Sequence[str]) -> list[Run]:
        """List the runs of those of these cases that have run."""
        return [self.runs[case] for case in cases if case in self.runs]


class _NoProposal(Exception):
    def __init__(self, outcome: Conclusion, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


class Loop:
    """Finds instructions that are better on the held-out cases, or the reason why it cannot."""

    def __init__(self, context: SearchContext, start: Start) -> None:
        self._context = context
        self._trials = context.trials
        self._start = start
        self._split = start.split
        self._origin = hash_values(list(start.texts.values()))[:12]
        self.reply = Improved(
            suite=start.suite,
            ok=False,
            outcome="better",
            reason=None,
            proposal=None,
            request=None,
            held_out=start.split.held_out,
            candidates=[],
            winner=None,
            pass_rate=None,
            comparison=None,
            look=None,
            looks=0,
            calls=0,
            cost=None,
        )

    def run(self, most_candidates: int) -> Texts | None:
        """Return the instructions to propose, if there are any, and fill in `reply`."""
        texts = None
        try:
            self._require_enough_cases()
            texts = self._search(most_candidates)
            self._test_winner(texts)
            self.reply["ok"] = True
        except _NoProposal as stop:
            self.reply["outcome"] = stop.outcome
            self.reply["reason"] = str(stop)
        except BudgetSpent as stop:
            self.reply["outcome"] = "budget-spent"
            self.reply["reason"] = f"{stop}; {GO_ON}"
        self._report_work()
        return texts if self.reply["ok"] else None

    def _require_enough_cases(self) -> None:
        """Stop before any call, if no winner could be told from chance."""
        if self._context.notes.has_winner:
            return
        testing = self._split.testing
        look = len(self._list_own_looks()) + 1
        fewest = count_fewest_cases(look)
        again = f", after {counted(look - 1, 'earlier look')} at them" if look > 1 else ""
        if len(testing) < fewest:
            raise _NoProposal(
                "too-few-cases",
                f"there are too few cases to tell{again}: {len(testing)} with assertions can be "
                f"held out, and it takes {fewest}; give the suite {3 * fewest} cases or more",
            )
        recorded = self._start.list_runs(testing)
        if len(recorded) == len(testing) and not can_be_better(recorded, look):
            failing = sum(run["status"] != "passed" for run in recorded)
            raise _NoProposal(
                "too-few-cases",
                f"there are too few failing cases to tell{again}: {failing} of the {len(testing)} "
                "held out, so even to mend them all would be within chance; add cases that fail",
            )

    def _search(self, most_candidates: int) -> Texts:
        context = self._context
        split = self._split
        context.tell(
            f"{self._start.suite}: searching with {counted(len(split.training), 'case')}, "
            f"and holding out {len(split.held_out):,}."
        )
        runs = self._measure_start()
        self.reply["pass_rate"] = mean(run["pass_rate"] for run in runs)
        all_feedback = self._start.feedback
        feedback = {case: all_feedback[case] for case in split.visible if case in all_feedback}
        search = Search(context, self._start.texts, runs, feedback)
        shortage = None
        if not context.notes.has_winner:
            shortage = self._search_within_budget(search, most_candidates)
        if search.winner is None:
            raise shortage or self._explain_no_winner(search)
        self.reply["winner"] = search.winner.number
        return search.texts

    def _measure_start(self) -> list[Run]:
        """Return the training cases' runs. Only those that the logbook lacks are made."""
        training = self._split.training
        unrecorded = [case for case in training if case not in self._start.runs]
        missing = Trial(self._start.texts, unrecorded)
        if self._context.notes.candidates:
            made = self._trials.read(missing)
        else:
            self._context.allowance.require(self._trials.estimate(missing), "the first run")
            made = self._trials.run(missing)
        runs = {**self._start.runs, **{run["case"]: run for run in made}}
        return [runs[case] for case in training]

    def _search_within_budget(self, search: Search, most_candidates: int) -> BudgetSpent | None:
        allowance = self._context.allowance
        expense = self._estimate_look(self._start.texts, NEW_LOOK)
        allowance.kept_back = expense._replace(cost=expense.cost * _COST_MARGIN)
        try:
            search.run(most_candidates)
        except BudgetSpent as shortage:
            self._context.tell(f"The search stops, as {shortage}.")
            return shortage
        finally:
            allowance.kept_back = Expense()
        return None

    def _explain_no_winner(self, search: Search) -> _NoProposal:
        tried = len(self._context.notes.candidates)
        if tried:
            reason = (
                f"none of {counted(tried, 'candidate')} did better; raise --candidates to go on"
            )
            return _NoProposal("no-winner", reason)
        reason = "no case fails that the proposer may see"
        errors = [run for run in search.runs if run["error"]]
        if errors:
            reason += f", but {len(errors):,} ended in an error: {errors[0]['error']}"
        return _NoProposal("no-failures", reason)

    def _test_winner(self, texts: Texts) -> None:
        context = self._context
        name = f"{self._origin}.{hash_values(self._start.content, list(texts.values()))[:12]}"
        looks = list(dict.fromkeys([*self._list_own_looks(), name]))
        look = looks.index(name) + 1
        context.notes.has_winner = True
        context.save_notes()
        context.allowance.require(self._estimate_look(texts, name), "the held-out run")
        context.tell(f"Testing candidate {self.reply['winner']} on the held-out cases.")

        # The winner goes first, so that a look is on record before anything can be learnt from it.
        new = self._trials.run(Trial(texts, self._split.testing, name))
        old = self._find_exact_runs()
        if not old:
            old = self._trials.run(Trial(self._start.texts, self._split.testing, name))
        comparison = measure_change(context.rules, old, new, look)
        self.reply["comparison"] = comparison
        self.reply["look"] = look
        if comparison["verdict"] == "better":
            return
        context.notes.has_winner = False
        context.save_notes()
        reason = f"on the held-out cases the winner is {comparison['verdict']}"
        if comparison["harms"]:
            reason += f": {some(comparison['harms'], 3)}"
        elif comparison["errors"]:
            reason += f", with errors in {some(comparison['errors'], 3)}"
        elif comparison["verdict"] == "inconclusive" and (comparison["difference"] or 0) > 0:
            reason += ": its gain may be chance; to tell, give the suite more cases or `repeats`"
        raise _NoProposal("not-better", reason)

    def _estimate_look(self, texts: Texts, name: str) -> Expense:
        new = Trial(texts, self._split.testing, name)
        expense = self._trials.estimate(new)
        if self._find_exact_runs():
            return expense
        return expense.plus(self._trials.estimate(new._replace(texts=self._start.texts)))

    def _find_exact_runs(self) -> list[Run]:
        is_deterministic = self._context.rules.is_deterministic
        return find_exact_runs(self._start, self._split.testing, is_deterministic)

    def _list_own_looks(self) -> list[str]:
        """List the looks that were taken to replace these very instructions."""
        looks = self._trials.list_looks(self._split.testing)
        return [look for look in looks if look.startswith(self._origin)]

    def _report_work(self) -> None:
        allowance = self._context.allowance
        self.reply["looks"] = len(self._trials.list_looks(self._split.testing))
        self.reply["calls"] = allowance.spent.calls
        self.reply["cost"] = allowance.known_cost
        self.reply["candidates"] = [
            TriedCandidate(
                number=candidate.number,
                directive=candidate.directive,
                outcome=candidate.outcome,
                why=candidate.why,
                pass_rate=candidate.pass_rate,
                text=candidate.text or None,
            )
            for candidate in self._context.notes.candidates
        ]


def find_exact_runs(start: Start, cases: Sequence[str], is_deterministic: bool) -> list[Run]:
    """Return the logbook's runs of these cases, if to run them again would give the same.

    Other runs are no fair yardstick. People turn to `improve` after an unlucky result, which any
    new run would beat, and no one has overruled the verdicts on a new text.
    """
    runs = start.list_runs(cases)
    if not is_deterministic or len(runs) < len(cases):
        return []
    results = [result for run in runs for result in run["assertion_results"]]
    if any(run["error"] for run in runs) or any("overruled" in result for result in results):
        return []
    return runs
