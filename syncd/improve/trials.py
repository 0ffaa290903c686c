"""Runs a variant's cases, and records the attempts under hashes that no iteration has.

So they are in no trend, and a later `eval` of the same text does not inherit a chosen result.
"""

import json
from collections.abc import Sequence

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.evals import Run
from syncd.base.wording import one_line
from syncd.core.definitions.suites.assertions import hash_question
from syncd.core.engine.scores.rates import score_attempt, score_run
from syncd.core.formats.atif import decode_trajectory
from syncd.core.formats.tool_calls import list_steps
from syncd.effects.runtime import Runtime
from syncd.evals.attempt import INTERRUPTED
from syncd.evals.budget import Budget
from syncd.evals.case import Case, Slot
from syncd.evals.events import Listener
from syncd.evals.iteration import Options, SuiteEvaluation
from syncd.evals.jobs import Job, build_jobs
from syncd.evals.lineage import Origin
from syncd.evals.plan import Plan, Target
from syncd.evals.recorder import ResultRecorder
from syncd.evals.spending import Purse
from syncd.evals.suite import Suite
from syncd.improve.allowance import Allowance, BudgetSpent, Expense
from syncd.improve.prompt import Example
from syncd.improve.protocols import NEW_LOOK, Texts, Trial
from syncd.improve.variants import Variants
from syncd.storage.records.eval_records import AttemptRecord
from syncd.storage.records.transcripts import Transcript, parse_reference

_LONGEST_CALL = 160
_NO_MONEY = "--max-cost is reached"


class RecordedTrials:
    def __init__(
        self,
        runtime: Runtime,
        recorder: ResultRecorder,
        variants: Variants,
        allowance: Allowance,
        listener: Listener,
    ) -> None:
        self._runtime = runtime
        self._recorder = recorder
        self._variants = variants
        self._allowance = allowance
        self._listener = listener
        self._suite = variants.suite
        self._cases = {case.id: case for case in self._suite.cases}
        self._cost_of_a_call = 0.0  # The highest mean that any set of runs has had.

    def require_runnable(self) -> None:
        """Raise Refusal now for what would keep a trial from running, such as an approval."""
        graded = [case.id for case in self._suite.cases if case.criteria]
        plan = self._plan(Trial(self._variants.texts, graded, NEW_LOOK))
        evaluation = self._prepare(plan.suite, Purse(self._allowance.max_cost))
        evaluation.require_runnable(self._build_jobs(plan))

    def learn_costs(self, runs: Sequence[Run]) -> None:
        """Take what these runs cost as a guide to what others will."""
        priced = [run for run in runs if run["cost"] is not None]
        calls = sum(self._count_calls(self._cases[run["case"]]) * run["repeats"] for run in priced)
        cost = sum((run["cost"] or 0) + (run["judge_cost"] or 0) for run in priced)
        self._cost_of_a_call = max(self._cost_of_a_call, cost / max(calls, 1))

    def check(self, texts: Texts) -> None:
        self._variants.build(texts)

    def estimate(self, trial: Trial) -> Expense:
        jobs = self._build_jobs(self._plan(trial))
        calls = sum(job.count_calls(self._suite.subject) for job in jobs)
        return Expense(calls, calls * self._cost_of_a_call)

    def run(self, trial: Trial) -> list[Run]:
        plan = self._plan(trial)
        if plan.stale:
            self._run_plan(plan)
        return self.read(trial)

    def read(self, trial: Trial) -> list[Run]:
        suite = self._variants.build(trial.texts).suite
        targets, rounds = _list_targets(suite, trial)
        attempts = self._find_attempts(targets, rounds)
        by_case: dict[str, list[AttemptRecord | None]] = {case: [] for case in trial.cases}
        for case, slot in targets:
            by_case[case.id].append(attempts.get(slot.grading))
        runs = [_build_run(self._cases[case], found) for case, found in by_case.items()]
        self.learn_costs(runs)
        return runs

    def read_example(self, run: Run) -> Example:
        case = self._cases[run["case"]].document
        file = parse_reference(run["transcript_ref"] or "")
        transcript = self._recorder.open_transcripts().load(file) if file else None
        turns = case.get("turns")
        later_turns = f"\n\nThen: {json.dumps(turns, ensure_ascii=False)}" if turns else ""
        mask = self._runtime.mask
        return Example(
            run=run,
            task=mask(case["prompt"] + later_turns),
            expected=mask(case.get("expected_output") or ""),
            actions=_describe_calls(transcript) if transcript else "",
            output=transcript.output if transcript else "(this clone lacks it)",
        )

    def list_looks(self, cases: Sequence[str]) -> list[str]:
        generations = [_hash_held_out(self._suite, case) for case in cases]
        attempts = self._recorder.open_logbook().find_attempts(generations)
        return list(dict.fromkeys(attempt.round.rpartition(".")[0] for attempt in attempts))

    def _plan(self, trial: Trial) -> Plan:
        suite = self._variants.build(trial.texts).suite
        targets, rounds = _list_targets(suite, trial)
        attempts = self._find_attempts(targets, rounds)
        graded = {grading for grading, attempt in attempts.items() if not attempt.has_error}
        stale = [target for target in targets if target.slot.grading not in graded]
        # An error may hide a failure, so once a look has run through, it gets no second draw.
        has_run_through = len(attempts) == len(targets) and bool(graded)
        if trial.look and has_run_through and not any(map(_was_interrupted, attempts.values())):
            stale = []
        return Plan(suite, self._suite.content, None, rounds, suite.cases, stale)

    def _find_attempts(
        self, targets: Sequence[Target], rounds: dict[str, str]
    ) -> dict[str, AttemptRecord]:
        """Return, by grading hash, the first attempt that was graded, or else the last."""
        logbook = self._recorder.open_logbook()
        chosen: dict[str, AttemptRecord] = {}
        for attempt in logbook.find_attempts(slot.generation for _, slot in targets):
            earlier = chosen.get(attempt.grading)
            if rounds.get(attempt.grading) == attempt.round and (not earlier or earlier.has_error):
                chosen[attempt.grading] = attempt
        return chosen

    def _build_jobs(self, plan: Plan) -> list[Job]:
        return build_jobs(plan, self._recorder.open_logbook(), self._recorder.open_transcripts())

    def _prepare(self, suite: Suite, purse: Purse) -> SuiteEvaluation:
        options = Options(listener=self._listener)
        budget = Budget(suite, is_limited=False, purse=purse)
        return SuiteEvaluation(self._runtime, self._recorder, suite, Origin(), options, budget)

    def _run_plan(self, plan: Plan) -> None:
        cost_left = self._allowance.cost_left
        if cost_left is not None and cost_left <= 0:
            raise BudgetSpent(_NO_MONEY)
        purse = Purse(cost_left)
        evaluation = self._prepare(plan.suite, purse)
        try:
            evaluation.run_plan(plan)
        except Refusal as refusal:
            if refusal.code != Code.TOO_COSTLY:
                raise
            raise BudgetSpent(_NO_MONEY) from None
        finally:
            spent = evaluation.result["spent"]
            costs = [role["cost"] for role in (spent["subject"], spent["judge"]) if role]
            self._allowance.charge(evaluation.budget.spent, purse.spent)
            if None in costs:
                self._allowance.is_cost_known = False

    def _count_calls(self, case: Case) -> int:
        return Job("", "", [Target(case, case.slots[0])]).count_calls(self._suite.subject)


def _list_targets(suite: Suite, trial: Trial) -> tuple[list[Target], dict[str, str]]:
    """Return a trial's attempts, and the round of each by its grading hash."""
    cases = {case.id: case for case in suite.cases}
    targets = []
    rounds = {}
    for case in (cases[name] for name in trial.cases):
        for slot in case.slots:
            if slot.baseline:
                continue
            grading = hash_values(trial.purpose, case.id, slot.grading, trial.look)[:32]
            generation = hash_values(trial.purpose, case.id, slot.generation)[:32]
            rounds[grading] = ""
            if trial.look:
                # All looks at a case share one hash, by which any clone can count them.
                generation = _hash_held_out(suite, case.id)
                rounds[grading] = f"{trial.look}.{slot.generation}"
            targets.append(Target(case, Slot(False, slot.repeat, generation, grading)))
    return targets, rounds


def _hash_held_out(suite: Suite, case: str) -> str:
    return hash_values("held out", suite.name, case)[:32]


def _was_interrupted(attempt: AttemptRecord) -> bool:
    return any(verdict.evidence == INTERRUPTED for verdict in attempt.results)


def _build_run(case: Case, attempts: Sequence[AttemptRecord | None]) -> Run:
    unknown = {"duration_ms": None, "tokens": None, "cost": None}
    stored = [attempt.to_json() if attempt else None for attempt in attempts]
    rows = [unknown | row | score_attempt(row, {}) if row else None for row in stored]
    score = score_run(rows, baseline=[])
    return Run(
        run_id="",
        case=case.id,
        category=case.document.get("category"),
        prompt=case.document.get("prompt"),
        definition=case.definition,
        question=hash_question(case.document),
        status=score["status"],
        pass_rate=score["pass_rate"],
        baseline_pass_rate=None,
        repeats=score["repeats"],
        assertions_total=score["assertions_total"],
        assertion_results=score["results"],
        duration_ms=score["duration_ms"],
        token_count=score["tokens"],
        cost=score["cost"],
        judge_tokens=score["judge_tokens"],
        judge_cost=score["judge_cost"],
        transcript_ref=score["transcript"],
        error=score["error"],
    )


def _describe_calls(transcript: Transcript) -> str:
    if transcript.trajectory is None:
        return ""
    try:
        steps = list(list_steps(decode_trajectory(transcript.trajectory)))
    except ValueError:
        return ""
    return "\n".join(
        one_line(f"{call.function_name} {json.dumps(call.arguments)}", _LONGEST_CALL)
        for step in steps
        for call in step.tool_calls or ()
    )
