"""The operation that finishes a step or a contract."""

from collections.abc import Mapping

from syncd.base.assignment import Assignment, read_assignment
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.core import Outcome, Position, Value
from syncd.core.engine.walk_state import PAST_TENSE
from syncd.operations.assigned import hold_back, require_own_step
from syncd.operations.contract_walks import (
    add_contract,
    find_walked_claim,
    require_independent_walker,
    warn_of_lost_claim,
)
from syncd.operations.target import ContractTarget, StepTarget, resolve_target
from syncd.repo.checkout import Checkout
from syncd.storage.index.definitions.queries import Definitions
from syncd.walks.finish import FinishRequest, FinishResult, finish_step
from syncd.walks.independence import warn_if_not_independent
from syncd.walks.position import build_position
from syncd.walks.project import Project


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
    """Finish CHAIN/CONTRACT, or the current step with the report in `set`, and return the next.

    `note` passes words to the next step. With the `visit` of the reply before, a repeated call is
    harmless.
    """
    if outcome not in PAST_TENSE:
        message = f"`{outcome}` is not an outcome"
        raise UsageError(Code.BAD_OUTCOME, message, "give success, failure or skip")
    request = FinishRequest(step, outcome, set or {}, note, visit)
    assignment = read_assignment(checkout.location)
    if assignment:
        require_own_step(assignment, step, project, visit)
        return hold_back(_finish_assigned(checkout, request, assignment), assignment)
    return _finish(checkout, request, project, agent, as_agent=as_agent)


def _finish_assigned(
    checkout: Checkout, request: FinishRequest, assignment: Assignment
) -> Position:
    """Finish the one visit that a conversation under `syncd run` is for."""
    from syncd.agents.driver.copies import copy_refused_edits
    from syncd.agents.driver.last_error import keep_last_error
    from syncd.agents.driver.worktrees import commit_assigned_work
    from syncd.storage.records.transcripts import conversation_reference

    request = request._replace(
        step=assignment.step,
        visit=assignment.visit,
        transcript=conversation_reference(assignment.actor),
    )
    with keep_last_error(checkout.location, assignment):
        commit_assigned_work(checkout, assignment)
        try:
            return _finish(checkout, request, assignment.project, None, as_agent=True)
        except Refusal as refusal:
            if refusal.code == Code.OUT_OF_SCOPE:
                copy_refused_edits(checkout, assignment)
            raise


def _finish(
    checkout: Checkout,
    request: FinishRequest,
    project: str | None,
    agent: str | None,
    *,
    as_agent: bool,
) -> Position:
    with checkout.refreshing_once():
        target = resolve_target(checkout, request.step, project, follow_claims=True)
        if isinstance(target, StepTarget):
            require_independent_walker(checkout, target.project)
            definitions = checkout.definitions()
            finished = finish_step(
                checkout, definitions, target.project, request, as_agent=as_agent
            )
            claim = find_walked_claim(checkout, finished.project.name)
            warn_of_lost_claim(finished.project)
    # Contracts and a firing's helpers may fetch records or move HEAD, so they refresh as they go.
    if isinstance(target, ContractTarget):
        return _finish_contract(checkout, target, request, agent)
    # A run renews the claim and hands the contract in itself.
    if claim is None or request.transcript:
        return _build_reply(finished, definitions)
    if not finished.is_repeat:
        from syncd.chains.renewal import renew_lease

        renew_lease(checkout, claim)
    return add_contract(checkout, _build_reply(finished, definitions))


def _build_reply(finished: FinishResult, definitions: Definitions) -> Position:
    """Say what comes next. In a firing, the helpers that follow the step run first."""
    project = finished.project
    snapshot = finished.snapshot
    if finished.is_repeat:
        return {**build_position(project, definitions, snapshot), "repeated": True}

    if project.walk and snapshot and snapshot.is_firing:
        from syncd.triggers.run import resume_firing

        resume_firing(project)
        project = Project(project.checkout, project.name)
        snapshot = project.load_snapshot()
    if snapshot:
        warn_if_not_independent(project, snapshot)
    return build_position(project, definitions, snapshot)


def _finish_contract(
    checkout: Checkout, target: ContractTarget, request: FinishRequest, agent: str | None
) -> Position:
    from syncd.chains.submit import submit_contract

    if request.report:
        message = "a chain has no state, so a contract reports nothing"
        raise Refusal(Code.BAD_REPORT, message, Hint("put words in ", Option("note")))
    return submit_contract(
        checkout, target.chain, target.contract, request.outcome, request.note, request.visit, agent
    )
