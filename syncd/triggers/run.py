"""Runs a firing: a recorded walk of a directive's generated path, in a project of its own."""

import os

from syncd.base.locks import hold_gate
from syncd.base.replies.triggers import Firing
from syncd.base.wording import some
from syncd.core.definitions.state import State
from syncd.core.engine import walk as engine
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import is_runnable, load_revision_quietly, open_trust
from syncd.storage.records.clock import new_id, now
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot, decode_snapshot, encode_snapshot
from syncd.triggers.activations import Activation, Activations
from syncd.triggers.definition import TriggeredDirective, check_helper
from syncd.triggers.firings import describe_firing
from syncd.triggers.helpers import run_step
from syncd.triggers.steps import read_steps
from syncd.walks.log import append_to_project
from syncd.walks.outcomes import StepResult, record_outcome
from syncd.walks.project import Project


def name_new_project(directive: str) -> str:
    unique_id, _ = new_id()
    return f"{directive}@{unique_id[:16]}"


def build_start_state(directive: TriggeredDirective, state: State) -> State:
    return {
        "trigger.time": now(),
        **state,
        "trigger.directive": directive.name,
        "trigger.commit": directive.revision.commit or "",
    }


def run_firing(
    checkout: Checkout, directive: TriggeredDirective, project: str, state: State
) -> Firing:
    """Fire a directive, up to the end of its walk or to a step for an agent.

    The walk is on record before any helper runs, and a project that has records is not fired again.
    """
    _stop_interrupted_firing(checkout, directive.name)
    content = encode_snapshot(directive.name, *directive.generate_path())
    with hold_gate(checkout.location, project, in_any_worktree=True):
        with append_to_project(checkout, project) as log:
            is_new = log.head is None
            if is_new:
                path = decode_snapshot(content).path
                begun = engine.begin(path, build_start_state(directive, state))
                log.add_start(directive.name, log.add_snapshot(content), begun)
        if is_new:
            _run_helpers(checkout, directive.revision, project)
    return describe_firing(checkout, directive.name, project)


def resume_firing(project: Project) -> None:
    """Run the helpers that follow an agent's step, if this clone fires the directive."""
    checkout = project.checkout
    directive, _, _ = project.name.partition("@")
    activation = Activations(checkout.location).get_active(directive)
    if activation is None:
        checkout.warn(
            "this clone does not fire that directive, so it runs none of the helpers that follow"
        )
        return
    with hold_gate(checkout.location, project.name, in_any_worktree=True):
        commit = str(project.state.get("trigger.commit"))
        revision = load_revision_quietly(checkout, commit, lasting=True)
        # The wait may have lasted days, and an approval that was withdrawn meanwhile must count.
        withdrawn = _list_withdrawn_helpers(Project(checkout, project.name), activation)
        if withdrawn:
            why = f"the helper {some(withdrawn)} is no longer approved on {activation.branch}"
            _give_up(checkout, project.name, why)
        _run_helpers(checkout, revision, project.name)


def _run_helpers(checkout: Checkout, revision: Revision, name: str) -> None:
    """Run helpers up to the end of the walk, or to a step for an agent."""
    while True:
        project = Project(checkout, name)
        walk = project.walk
        if walk is None:
            return
        snapshot = project.require_snapshot(walk)
        # All are checked before any runs, so that nothing is left half done for want of approval.
        missing = _check_helpers(checkout, revision, snapshot)
        if missing:
            _give_up(checkout, name, f"it could not fire: {'; '.join(missing)}")
            return
        if walk.status != "active" or not snapshot.runs_helper(walk.current_step):
            return
        result = run_step(checkout, revision, snapshot.document, walk.current_step, project.state)
        _record_step(project, walk, snapshot, result)


def _record_step(project: Project, walk: Walk, snapshot: Snapshot, result: StepResult) -> None:
    """Record a helper's result, unless someone moved or stopped the walk while it ran."""
    with append_to_project(project.checkout, project.name) as log:
        if log.walk and log.walk.visit == walk.visit:
            note = result.note and log.mask(result.note)
            record_outcome(log, log.walk, snapshot, result._replace(note=note))


def _check_helpers(checkout: Checkout, revision: Revision, snapshot: Snapshot) -> list[str]:
    steps = read_steps(snapshot.document).values()
    helpers = {step.use.helper: step.helper for step in steps if step.use.document}
    trust = open_trust(checkout)
    missing = []
    for name, helper in helpers.items():
        if "run" in helper:
            missing += check_helper(revision, name, helper, trust, os.environ, "the firing's")
    return missing


def _list_withdrawn_helpers(project: Project, activation: Activation) -> list[str]:
    """List the helpers that the firing has yet to run, and that its branch does not approve."""
    walk = project.walk
    if walk is None:
        return []
    snapshot = project.require_snapshot(walk)
    commit = project.checkout.store.ref(activation.ref)
    if commit is None:
        return []

    revision = load_revision_quietly(project.checkout, commit, lasting=True)
    finished = {step for step, progress in walk.steps.items() if progress.outcome}
    remaining = [
        step.use.helper
        for name, step in read_steps(snapshot.document).items()
        if snapshot.runs_helper(name) and name not in finished
    ]
    known = revision.names("helper")
    return [
        name
        for name in remaining
        if name not in known or not is_runnable(revision.document("helper", name))
    ]


def _stop_interrupted_firing(checkout: Checkout, directive: str) -> None:
    """Stop the last firing if its process died. Its helper may have acted, so it is not resumed."""
    record = checkout.records().latest_firing(directive)
    if record is None or record.walk is None or record.walk.has_ended:
        return
    firing = describe_firing(checkout, directive, record.project)
    if firing["status"] == "failed":
        _give_up(checkout, record.project, firing["why"])


def _give_up(checkout: Checkout, project: str, why: str) -> None:
    with append_to_project(checkout, project) as log:
        if log.walk:
            log.add_stop(log.walk, why, reason=why)
