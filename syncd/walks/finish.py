"""Finishes the current step of a walk: check the request and the scope, run the gate, record."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.canonical import canonical
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.core import Outcome, Value
from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.definitions.paths.model import Step
from syncd.core.engine import walk as engine
from syncd.core.engine.transitions import moves
from syncd.core.engine.walk_state import PAST_TENSE
from syncd.repo.arguments import clean_text, could_mean, masking_warnings, read_report
from syncd.repo.checkout import Checkout
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.agent_limits import AgentLimits
from syncd.walks.independence import require_independent
from syncd.walks.log import ProjectLog, append_to_project
from syncd.walks.outcomes import StepResult, record_outcome
from syncd.walks.project import Project
from syncd.walks.work.track import StepWork


class FinishRequest(NamedTuple):
    """What a caller says of a step. None of it has been checked yet."""

    step: str
    outcome: Outcome
    report: Mapping[str, Value]
    note: str | None
    visit: str | None
    transcript: str | None = None


class FinishResult(NamedTuple):
    """The project afterwards, and its walk's snapshot. A repeated request records nothing."""

    project: Project
    snapshot: Snapshot | None
    is_repeat: bool = False


def finish_step(
    checkout: Checkout,
    definitions: Definitions,
    project: str | None,
    request: FinishRequest,
    *,
    as_agent: bool,
) -> FinishResult:
    """Record a step's outcome. A success that has a gate is recorded once the gate has run."""
    with append_to_project(checkout, project) as log:
        snapshot = log.load_snapshot()
        if _is_repeat(log, request):
            return FinishResult(log, snapshot, is_repeat=True)

        note = clean_text(request.note, "note", log.mask)
        walk = log.require_walk("finish a step of")
        assert snapshot is not None
        step = snapshot.path.steps[walk.current_step]
        _require_turn(walk, step, request)
        _require_agent_step(snapshot, step)
        if request.outcome != "skip":
            require_independent(log, snapshot, log.journal.actor)
        report = _validate_report(log, step, request)
        result = StepResult(request.outcome, report, note, transcript=request.transcript)
        before = walk.to_walk_state(log.state)
        after = engine.finish(snapshot.path, before, result.outcome, result.report)
        if as_agent:
            limits = AgentLimits(definitions, snapshot.path)
            limits.require_fair_finish(step, request.report, before.state, after.state)

        gate = build_step_gate(snapshot.document, step.id, snapshot.directives)
        work = None if snapshot.is_firing else StepWork(log, walk, snapshot, result.report)
        if work:
            _require_fair_work(log, snapshot, work, result, stays=after.step == step.id)

        is_gated = result.outcome == "success" and gate.is_run
        inherited = work.inherit_pass(log, gate) if work and is_gated else None
        if inherited or not is_gated:
            record_outcome(log, walk, snapshot, result, inherited)
            if work:
                work.record(log)
            return FinishResult(log, snapshot)

    from syncd.walks.gate import run_step_gate  # It loads graders and models, which is slow.

    return FinishResult(run_step_gate(log, walk, snapshot, gate, result, work), snapshot)


def _require_fair_work(
    log: ProjectLog, snapshot: Snapshot, work: StepWork, result: StepResult, *, stays: bool
) -> None:
    """Refuse edits that are not this step's, or not this actor's, to make."""
    is_retry = stays and result.outcome == "failure"
    if not is_retry:
        work.require_in_scope()
    if result.outcome == "skip" and work.work.changes:
        require_independent(log, snapshot, log.journal.actor)  # It has done the step after all.


def _is_repeat(log: ProjectLog, request: FinishRequest) -> bool:
    """Return whether this very request finished its visit already. Refuse if another did."""
    if request.visit is None:
        return False
    earlier = log.records.find_finished_visit(log.name, request.visit)
    if earlier is None:
        return False
    if _says_the_same(log, earlier, request):
        return True

    outcome = PAST_TENSE[earlier.outcome or "success"]
    report = canonical(earlier.report or {}).decode()
    message = f"visit {request.visit} is already done: {earlier.step} {outcome}, with {report}"
    hint = Hint("a record cannot be changed; ", Call("next"), " shows where the walk stands")
    raise Refusal(Code.ALREADY_DONE, message, hint)


def _says_the_same(log: ProjectLog, earlier: ProjectRecord, request: FinishRequest) -> bool:
    if earlier.step != request.step:
        return False
    # A success that failed its gate is recorded as a failure, without its report.
    has_failed_gate = earlier.evaluation is not None and earlier.outcome == "failure"
    if has_failed_gate and request.outcome == "success":
        return True
    recorded = earlier.report or {}
    return earlier.outcome == request.outcome and all(
        key in recorded and could_mean(value, recorded[key], log.mask)
        for key, value in request.report.items()
    )


def _require_turn(walk: Walk, step: Step, request: FinishRequest) -> None:
    """Refuse unless the walk is ready for this outcome of this step."""
    details = {
        "status": walk.status,
        "step": step.id,
        "visit": walk.visit,
        "report": step.directive.describe_reports(),
    }
    if walk.status == "escalated":
        ways_out = Hint(Call("next"), " shows the ways out, which are not steps to report")
        hint = Hint(ways_out, "; ", Call("stop"), " ends the walk")
        raise Refusal(Code.WALK_ESCALATED, f"the walk is escalated: {walk.why}", hint, **details)
    if walk.status != "active":
        code = Code.WALK_WAITING if walk.status == "waiting" else Code.WALK_BLOCKED
        message = f"no step can be done now: {walk.why}"
        raise Refusal(code, message, _suggest_way_on(walk), **details)
    if request.step != step.id:
        message = f"the walk is at {step.id}, not {request.step}"
        hint = Hint(f"finish {step.id} first; ", Call("next"), " shows it")
        if step.id.endswith(f".{request.step}"):
            hint = Hint(f"a step inside a call goes by its whole name, so report {step.id}")
        raise Refusal(Code.OUT_OF_ORDER, message, hint, **details)
    if request.visit not in (None, walk.visit):
        message = f"{request.visit} is not a visit of this walk"
        hint = Hint(f"the open visit is {walk.visit}; ", Call("next"), " shows it")
        raise Refusal(Code.UNKNOWN_VISIT, message, hint, **details)
    if request.outcome not in moves(step):
        message = f"{step.id} is required, and cannot be skipped"
        hint = Hint(
            "do it, or report `--outcome failure`", for_agent='do it, or report `outcome` "failure"'
        )
        raise Refusal(Code.STEP_REQUIRED, message, hint, **details)


def _suggest_way_on(walk: Walk) -> Hint:
    if walk.awaits_verdict:
        return Hint("a person can run ", Call("resolve", walk.current_step))
    return Hint("once that is true, ", Call("state set", "KEY=VALUE"), " moves the walk on")


def _require_agent_step(snapshot: Snapshot, step: Step) -> None:
    if snapshot.runs_helper(step.id):
        message = f"{step.id} is a helper that syncd runs itself"
        hint = Hint(Call("next"), " shows the walk again once it has")
        raise Refusal(Code.OUT_OF_ORDER, message, hint, step=step.id)


def _validate_report(log: ProjectLog, step: Step, request: FinishRequest) -> dict[str, Value]:
    """Return the report with its values typed and masked, and its defaults filled in."""
    if request.outcome == "success":
        report = read_report(step, request.report, log.mask)
        altered = {key: value for key, value in request.report.items() if report[key] != value}
        for warning in masking_warnings(altered, log.mask):
            log.checkout.warn(warning)
        return report
    if request.report:
        message = f"only a success has a report, and this is a {request.outcome}"
        hint = Hint("leave ", Option("set"), " out, and say what happened in ", Option("note"))
        raise Refusal(Code.BAD_REPORT, message, hint, step=step.id)
    return {}
