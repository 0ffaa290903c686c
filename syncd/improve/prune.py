"""`syncd improve --prune`: measures what each section of the instructions costs and earns."""

from collections.abc import Sequence

from syncd.base.replies.evals import Run
from syncd.base.replies.improvements import Pruned, PrunedSection
from syncd.base.wording import counted
from syncd.core.engine.scores.rates import mean
from syncd.evals.events import Listener, ignore_event
from syncd.improve.allowance import GO_ON, Allowance, BudgetSpent
from syncd.improve.loop import find_exact_runs
from syncd.improve.prompt import Unusable, estimate_tokens
from syncd.improve.protocols import Texts, Trial
from syncd.improve.sections import Section, list_sections
from syncd.improve.session import (
    Session,
    Tell,
    build_allowance,
    open_session,
    tell_no_one,
    tests_instructions,
)
from syncd.improve.verdict import measure_worth
from syncd.repo.checkout import Checkout


def prune(
    checkout: Checkout,
    suite: str,
    *,
    max_calls: int | None = None,
    max_cost: float | None = None,
    _listener: Listener = ignore_event,
    _tell: Tell = tell_no_one,
) -> Pruned:
    """Run a suite without each section of its instructions in turn. It changes nothing.

    If a limit stops it, `ok` is false, and the next call goes on from there.
    """
    allowance = build_allowance(max_calls, max_cost)
    with open_session(checkout, suite, allowance, _listener) as session:
        session.trials.require_runnable()
        pruner = _Pruner(session, allowance, _tell)
        reason = None
        try:
            pruner.run()
        except BudgetSpent as stop:
            reason = f"{stop}; {GO_ON}"
        return Pruned(
            suite=session.suite.name,
            ok=reason is None,
            reason=reason,
            sections=pruner.rows,
            calls=allowance.spent.calls,
            cost=allowance.known_cost,
        )


class _Pruner:
    def __init__(self, session: Session, allowance: Allowance, tell: Tell) -> None:
        self._session = session
        self._allowance = allowance
        self._tell = tell
        self._texts = session.start.texts
        self._cases = [case.id for case in session.suite.cases if tests_instructions(case)]
        self._sections = [
            (directive, section)
            for directive, text in self._texts.items()
            for section in list_sections(text)
        ]
        self.rows = [_start_row(directive, section) for directive, section in self._sections]

    def run(self) -> None:
        session = self._session
        sections = counted(len(self.rows), "section")
        self._tell(f"{session.suite.name}: {sections}, on {counted(len(self._cases), 'case')}.")
        whole = find_exact_runs(session.start, self._cases, session.rules.is_deterministic)
        whole = whole or self._run(self._texts, "the whole text")
        for row, (directive, section) in zip(self.rows, self._sections, strict=True):
            texts = {**self._texts, directive: section.rest}
            try:
                session.trials.check(texts)
            except Unusable as error:
                row["error"] = f"it cannot be left out, as {error}"
                continue
            without = self._run(texts, f'the text without "{section.title}"')
            row["comparison"] = measure_worth(session.rules, without, whole)
            row["measured_tokens"] = _measure_added_tokens(without, whole)

    def _run(self, texts: Texts, what: str) -> list[Run]:
        trials = self._session.trials
        trial = Trial(texts, self._cases, purpose="prune")
        self._allowance.require(trials.estimate(trial), what)
        self._tell(f"Running {what}.")
        return trials.run(trial)


def _start_row(directive: str, section: Section) -> PrunedSection:
    return PrunedSection(
        directive=directive,
        title=section.title,
        tokens=estimate_tokens(section.text),
        measured_tokens=None,
        comparison=None,
        error=None,
    )


def _measure_added_tokens(without: Sequence[Run], whole: Sequence[Run]) -> float | None:
    return mean(
        (new["token_count"] - old["token_count"]) / new["repeats"]
        for old, new in zip(without, whole, strict=True)
        if old["token_count"] is not None and new["token_count"] is not None
    )
