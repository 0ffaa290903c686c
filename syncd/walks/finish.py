"""Finishes a step, through its gate if it has one, or a contract."""

from collections.abc import Mapping
from typing import Any

from syncd.base.canonical import canonical
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Outcome, Position, Value
from syncd.base.wording import some
from syncd.chains.status import names_a_chain, split_contract, stands_for_a_chain
from syncd.core.definitions.chains.build import step_gate
from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.paths.model import Step
from syncd.core.engine import walk as walking
from syncd.core.engine.transitions import moves
from syncd.core.engine.trigger_path import concluded
from syncd.repo import arguments as values
from syncd.repo.checkout import Checkout
from syncd.storage.records.journal import Record
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.agent_limits import AgentLimits
from syncd.walks.log import ProjectLog, append_to_project
from syncd.walks.position import awaits_a_verdict, load_snapshot, position, report_of, unfinished
from syncd.walks.start import current_walk


def done(
    checkout: Checkout,
    step: str,
    *,
    set: Mapping[str, Value] | None = None,
    outcome: Outcome = "success",
    note: str | None = None,
    visit: str | None = None,
    project: str | None = None,
    agent: str | None = None,
    as_agent: bool = False,
) -> Position:
    """Finishes the current step, or CHAIN/CONTRACT, and returns the next. With `visit`, repeating it is harmless."""
    if outcome not in walking.PAST:
        raise UsageError(
            Code.BAD_OUTCOME, f"`{outcome}` is not an outcome", "give success, failure or skip"
        )
    if contract := contract_named(checkout, step, project):
        from syncd.chains.submit import submit_contract

        if set:
            raise Refusal(
                Code.BAD_REPORT,
                "a chain has no state, so a contract reports nothing",
                "put words in --note",
            )
        return submit_contract(checkout, *contract, outcome, note, visit, agent)
    definitions, given = checkout.definitions(), set or {}
    with append_to_project(checkout, project) as line:
        snapshot = load_snapshot(line.records, line.head)
        if visit is not None and _is_repeat(line, visit, step, outcome, given):
            return {
                **position(checkout, definitions, line.project, line.head, snapshot),
                "repeated": True,
            }
        note, walk = (
            values.clean_text(note, "note", line.mask),
            current_walk(line, "finish a step of"),
        )
        assert snapshot is not None
        current = snapshot.path.steps[walk["step"]]
        _require_turn(walk, current, step, outcome, visit)
        if "run" in snapshot.document.get("firing", {}).get("steps", {}).get(step, {}).get(
            "helper", {}
        ):
            message = f"{step} is a helper that syncd runs itself"
            raise Refusal(
                Code.OUT_OF_ORDER,
                message,
                "`syncd next` shows the walk again once it has",
                step=step,
            )
        if given and outcome != "success":
            message = f"only a success has a report, and this is a {outcome}"
            raise Refusal(
                Code.BAD_REPORT,
                message,
                "leave --set out, and say what happened in --note",
                step=step,
            )
        report = values.settle_report(current, given, line.mask) if outcome == "success" else {}
        checkout.warnings += values.maskings(
            {key: given[key] for key in given if report[key] != given[key]}, line.mask
        )
        gate = step_gate(snapshot.document, step, snapshot.directives)
        is_gated = gate.is_run and outcome == "success"
        if as_agent:
            after = walking.finish(snapshot.path, line.standing(), outcome, report).state
            AgentLimits(definitions, snapshot.path).require_fair_finish(
                current, given, line.state, after
            )
        if not is_gated:
            record_outcome(line, snapshot, "done", outcome, report, note)
    if line.walk and "firing" in snapshot.document:
        from syncd.triggers.fire import resume_firing

        resume_firing(checkout, line.project, line.state)
        head = checkout.records().head(line.project)
        return position(
            checkout, definitions, line.project, head, load_snapshot(checkout.records(), head)
        )
    if is_gated:
        line = _through_the_gate(checkout, line, snapshot, gate, report, note)
    return position(
        checkout,
        definitions,
        line.project,
        line.head,
        snapshot if line.walk else None,
        added=line.added,
    )


def contract_named(checkout: Checkout, step: str, project: str | None) -> tuple[str, str] | None:
    """CHAIN/CONTRACT; or a bare id, in the chain that `project` names or that this worktree has claimed it in."""
    if "/" in step:
        chain, contract = split_contract(step)
        return chain, contract or ""
    if project is not None and names_a_chain(checkout, project):
        return project, step
    records = checkout.records()
    if (unfinished(records.head(checkout.project(project))) or {}).get("step") == step:
        return None
    if claims := records.chains.worked_on_in(checkout.project(None), step):
        return claims[0], step
    return (step, "") if stands_for_a_chain(checkout, step, project) else None


def record_outcome(
    line: ProjectLog,
    snapshot: Snapshot,
    kind: str,
    outcome: Outcome,
    report: Mapping[str, Value],
    note: str | None,
    **facts: Any,
) -> None:
    """Records the outcome of the current step. `report` is kept for a person to accept, if a gate failed it."""
    walk = line.walk
    assert walk is not None
    taken = report if outcome == "success" else {}
    is_firing = "firing" in snapshot.document
    before = line.standing()
    if is_firing and outcome == "failure" and snapshot.path.steps[walk["step"]].required:
        before = line.standing(
            {**line.state, "error.step": walk["step"], "error.message": note or "it gave no reason"}
        )
    standing = walking.finish(snapshot.path, before, outcome, taken)
    standing = concluded(snapshot.document, standing) if is_firing else standing
    last = {
        "step": walk["step"],
        "outcome": outcome,
        "note": note,
        "evaluation": facts.get("evaluation"),
    }
    handed_in = dict(report) if last["evaluation"] and standing.status == "escalated" else None
    moved = walk | {"visit": None, "last": last, "handed_in": handed_in}
    line.add_move(
        kind,
        standing,
        moved,
        step=walk["step"],
        outcome=outcome,
        visit=walk["visit"],
        report=taken,
        note=note,
        **facts,
    )


def _through_the_gate(
    checkout: Checkout,
    before: ProjectLog,
    snapshot: Snapshot,
    gate: Gate,
    report: Mapping[str, Value],
    note: str | None,
) -> ProjectLog:
    """The lock is not held meanwhile, as a gate may take minutes. A crash therefore leaves the step open."""
    from syncd.base.locks import evaluating
    from syncd.gates import record as gating
    from syncd.gates.deliverables import collect, untracked_before
    from syncd.gates.run import reads_the_text

    walk = before.walk
    assert walk is not None
    step = snapshot.path.steps[walk["step"]]
    gating.require_approved(checkout, gate)
    with evaluating(checkout.location, before.project, step.id):
        strays = [] if gate.deliverables else untracked_before(checkout.store, walk["started"])
        deliverables = collect(
            checkout.store, gate.deliverables, walk.get("commit"), False, but=strays
        )
        task = snapshot.directives[step.directive.name]["description"]
        state = moves(step)["success"].apply(before.state, report)
        judged = gating.evaluate(checkout, gate, deliverables, task, state, walk["started"])
        if strays and reads_the_text(gate) and judged.fields["status"] == "failed":
            checkout.warn(
                f"{some(strays, 3)} was there before the walk, and is left out; `git add` makes it count"
            )
        with append_to_project(checkout, before.project) as line:
            if (line.head or {}).get("id") != (before.head or {}).get("id"):
                raise Refusal(
                    Code.OUT_OF_ORDER,
                    "the project changed while the gate ran",
                    "`syncd next` shows where it stands",
                )
            about = {
                "path": walk["path"],
                "step": step.id,
                "project": line.project,
                "walk": walk["id"],
                "snapshot": walk["snapshot"],
            }
            evaluation = judged.drafted(
                checkout, line.journal, **about, specification=step.directive.name
            )
            record_step_verdict(line, snapshot, evaluation, "done", report, note)
    return line


def record_step_verdict(
    line: ProjectLog,
    snapshot: Snapshot,
    evaluation: Record,
    kind: str,
    report: Mapping[str, Value],
    note: str | None,
    **facts: Any,
) -> None:
    line.added.append(evaluation)
    facts["evaluation"] = evaluation["id"]
    if evaluation["status"] != "waiting":
        record_outcome(
            line,
            snapshot,
            kind,
            "success" if evaluation["status"] == "passed" else "failure",
            report,
            note,
            **facts,
        )
        return
    walk = line.walk
    assert walk is not None
    undecided = tuple(
        f"{one['criterion_id']}: {one['criterion_text']}"
        for one in evaluation["criteria_results"]
        if one["passed"] is None
    )
    standing = line.standing()._replace(
        status="waiting", why=f"{walk['step']} waits for a person's verdict", unmet=undecided
    )
    last = {
        "step": walk["step"],
        "outcome": "success",
        "note": note,
        "evaluation": evaluation["id"],
    }
    moved = walk | {"last": last, "handed_in": dict(report)}
    line.add_move(
        "submit",
        standing,
        moved,
        step=walk["step"],
        outcome="success",
        visit=walk["visit"],
        report=report,
        note=note,
        **facts,
    )


def _is_repeat(
    line: ProjectLog, visit: str, step: str, outcome: Outcome, given: Mapping[str, Value]
) -> bool:
    earlier = line.records.finishing(line.project, visit)
    if earlier is None:
        return False
    has_failed_its_gate = "evaluation" in earlier and earlier["outcome"] == "failure"
    if has_failed_its_gate and (earlier.get("step"), outcome) == (step, "success"):
        return True
    if (earlier.get("step"), earlier.get("outcome")) == (step, outcome):
        report = earlier.get("report", {})
        if all(
            key in report and values.could_mean(given[key], report[key], line.mask) for key in given
        ):
            return True
    said = canonical(earlier.get("report", {})).decode()
    message = f"visit {visit} is already done: {earlier.get('step')} {walking.PAST[earlier['outcome']]}, with {said}"
    raise Refusal(
        Code.ALREADY_DONE,
        message,
        "a record cannot be changed; `syncd next` shows where the walk stands",
    )


def _require_turn(
    walk: dict[str, Any], step: Step, step_id: str, outcome: Outcome, visit: str | None
) -> None:
    now = {
        "status": walk["status"],
        "step": step.id,
        "visit": walk["visit"],
        "report": report_of(step.directive),
    }
    if walk["status"] == "escalated":
        hint = "`syncd next` shows the ways out, which are not steps to report; `syncd stop` ends the walk"
        raise Refusal(Code.WALK_ESCALATED, f"the walk is escalated: {walk['why']}", hint, **now)
    if walk["status"] != "active":
        hint = "once that is true, `syncd state set KEY=VALUE` moves the walk on"
        hint = f"a person can run `syncd resolve {step.id}`" if awaits_a_verdict(walk) else hint
        raise Refusal(
            f"walk-{walk['status']}", f"no step can be done now: {walk['why']}", hint, **now
        )
    if step_id != step.id:
        hint = f"finish {step.id} first; `syncd next` shows it"
        raise Refusal(Code.OUT_OF_ORDER, f"the walk is at {step.id}, not {step_id}", hint, **now)
    if visit not in (None, walk["visit"]):
        hint = f"the open visit is {walk['visit']}; `syncd next` shows it"
        raise Refusal(Code.UNKNOWN_VISIT, f"{visit} is not a visit of this walk", hint, **now)
    if outcome not in moves(step):
        hint = "do it, or report `--outcome failure`"
        raise Refusal(
            Code.STEP_REQUIRED, f"{step.id} is required, and cannot be skipped", hint, **now
        )
