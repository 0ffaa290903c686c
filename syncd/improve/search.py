"""Asks for candidates one at a time, and keeps each that beats the best so far."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import msgspec

from syncd.base.replies.evals import Run
from syncd.base.wording import counted, percent
from syncd.core.engine.scores.rates import mean
from syncd.core.engine.scores.statistics import EPSILON
from syncd.improve.allowance import Allowance
from syncd.improve.prompt import Briefing, Unusable, extract_text, write_prompt
from syncd.improve.protocols import NEW_LOOK, Proposer, Texts, Trial, Trials
from syncd.improve.verdict import Rules, list_harms, list_least_gains

_FAILURES_SHOWN = 8
_SETBACKS_SHOWN = 3


class Candidate(msgspec.Struct):
    number: int
    directive: str
    shown: list[str]  # The failures that the proposer saw.
    text: str = ""
    outcome: Literal["pending", "failed", "dropped", "kept"] = "pending"
    why: str = ""
    pass_rate: float | None = None


class Notes(msgspec.Struct):
    """How far a search has got. With the recorded attempts, it is all that resuming takes."""

    candidates: list[Candidate] = msgspec.field(default_factory=list)
    # The winner has gone to the held-out cases, and has not been turned down.
    has_winner: bool = False


class SearchContext(NamedTuple):
    """What a search works with, and where it keeps its progress."""

    rules: Rules
    trials: Trials
    proposer: Proposer
    allowance: Allowance
    notes: Notes
    save_notes: Callable[[], None]
    tell: Callable[[str], None]


class Search:
    """Climbs from `texts`. It knows of no case but those of `runs` and `feedback`."""

    def __init__(
        self,
        context: SearchContext,
        texts: Texts,
        runs: Sequence[Run],
        feedback: Mapping[str, Sequence[str]],
    ) -> None:
        self._context = context
        self._trials = context.trials
        self._candidates = context.notes.candidates
        self._cases = [run["case"] for run in runs]
        self._first_runs = runs
        self._feedback = feedback
        self.winner: Candidate | None = None
        self.texts = texts
        self.runs = runs
        for candidate in self._candidates:
            if candidate.outcome == "kept":
                self.winner = candidate
                self.texts = self._apply(candidate)
        if self.winner:
            self.runs = self._trials.read(Trial(self.texts, self._cases))

    def run(self, most_candidates: int) -> None:
        """Go on until nothing fails, or there have been so many. Raises BudgetSpent."""
        if self._candidates and self._candidates[-1].outcome == "pending":
            self._settle(self._candidates[-1])
        while len(self._candidates) < most_candidates and self.list_failures():
            self._settle(self._ask_for_candidate())

    def list_failures(self) -> list[Run]:
        """List the best text's failing runs: those with feedback first, and then the worst."""
        failures = [run for run in self.runs if run["status"] == "failed"]
        failures.sort(key=lambda run: (run["case"] not in self._feedback, run["pass_rate"] or 0))
        return failures

    def _ask_for_candidate(self) -> Candidate:
        context = self._context
        tried = len(self._candidates)
        directive = list(self.texts)[tried % len(self.texts)]
        failures = self._choose_failures()
        prompt = write_prompt(self._brief(directive, failures))
        candidate = Candidate(tried + 1, directive, [run["case"] for run in failures])

        # A candidate that could not be measured is not worth asking for.
        measuring = self._trials.estimate(Trial(self.texts, self._cases, NEW_LOOK))
        expense = context.proposer.estimate(prompt).plus(measuring)
        context.allowance.require(expense, f"candidate {candidate.number}")
        try:
            candidate.text = extract_text(context.proposer.ask(prompt))
            self._require_new(candidate)
        except Unusable as error:
            candidate.outcome = "failed"
            candidate.why = str(error)
        self._candidates.append(candidate)
        context.save_notes()
        return candidate

    def _choose_failures(self) -> list[Run]:
        """Choose the failures to show. After each setback, it is the next ones' turn."""
        failures = self.list_failures()
        start = len(self._list_setbacks()) * _FAILURES_SHOWN % len(failures)
        return (failures[start:] + failures[:start])[:_FAILURES_SHOWN]

    def _list_setbacks(self) -> list[Candidate]:
        return self._candidates[self.winner.number if self.winner else 0 :]

    def _brief(self, directive: str, failures: Sequence[Run]) -> Briefing:
        setbacks = self._list_setbacks()[-_SETBACKS_SHOWN:]
        return Briefing(
            text=self.texts[directive],
            other_texts=[text for name, text in self.texts.items() if name != directive],
            examples=[self._trials.read_example(run) for run in failures],
            feedback=self._feedback,
            setbacks=[
                f"Try {setback.number} was not kept, as {setback.why}.\n{setback.text}"
                for setback in setbacks
            ],
        )

    def _require_new(self, candidate: Candidate) -> None:
        if candidate.text == self.texts[candidate.directive]:
            raise Unusable("the text is unchanged")
        for other in self._list_setbacks():
            if (other.directive, other.text) == (candidate.directive, candidate.text):
                raise Unusable(f"the text is that of candidate {other.number}")
        self._trials.check(self._apply(candidate))

    def _settle(self, candidate: Candidate) -> None:
        if candidate.outcome == "pending":
            self._measure(candidate)
            self._context.save_notes()
        self._context.tell(f"Candidate {candidate.number} {candidate.outcome}: {candidate.why}.")

    def _measure(self, candidate: Candidate) -> None:
        texts = self._apply(candidate)
        whole = Trial(texts, self._cases)
        what = f"candidate {candidate.number}"
        self._context.allowance.require(self._trials.estimate(whole), what)

        # Most poor candidates show it on the few cases that they were written for.
        runs = self._trials.run(Trial(texts, candidate.shown))
        if not self._has_gained(runs):
            candidate.outcome = "dropped"
            candidate.why = f"it does no better on the {counted(len(runs), 'failure')} shown"
            return

        rest = [case for case in self._cases if case not in candidate.shown]
        runs += self._trials.run(Trial(texts, rest))
        runs.sort(key=lambda run: self._cases.index(run["case"]))
        candidate.pass_rate = mean(run["pass_rate"] for run in runs)
        harms = list_harms(self._context.rules, self._first_runs, runs)
        best_rate = mean(run["pass_rate"] for run in self.runs)
        rates = f"{percent(candidate.pass_rate or 0)}, against {percent(best_rate or 0)}"
        candidate.why = harms[0] if harms else f"its pass rate is {rates}"
        if harms or not self._has_gained(runs):
            candidate.outcome = "dropped"
            return
        candidate.outcome = "kept"
        self.winner = candidate
        self.texts = texts
        self.runs = runs

    def _has_gained(self, runs: Sequence[Run]) -> bool:
        return sum(list_least_gains(self.runs, runs)) > EPSILON

    def _apply(self, candidate: Candidate) -> Texts:
        return {**self.texts, candidate.directive: candidate.text}
