"""Runs the gate of a step that an agent has reported as a success."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.gate_watcher import get_gate_watcher
from syncd.base.hints import Call, Hint
from syncd.base.locks import hold_gate
from syncd.base.wording import some
from syncd.core.definitions.chains.model import Gate
from syncd.core.engine.transitions import moves
from syncd.gates.collect import collect_uncommitted, require_all_matched
from syncd.gates.evaluate import evaluate_gate, require_approval
from syncd.gates.needs import list_commands, reads_text, shows_text
from syncd.gates.record import PendingEvaluation, draft_evaluation
from syncd.gates.scripts import hash_scripts
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import load_revision_quietly
from syncd.storage.git.sources import open_work_tree
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.log import append_to_project
from syncd.walks.outcomes import StepResult, record_verdict
from syncd.walks.project import Project
from syncd.walks.work.track import StepWork


def run_step_gate(
    project: Project,
    walk: Walk,
    snapshot: Snapshot,
    gate: Gate,
    result: StepResult,
    work: StepWork | None,
) -> Project:
    """Evaluate the work, record the verdict, and return the project as it then stands.

    A gate may take minutes, so it runs outside the lock. Its verdict counts only if the project has
    not moved meanwhile, and a crash leaves the step open.
    """
    checkout = project.checkout
    step = snapshot.path.steps[walk.current_step]
    require_approval(checkout, gate)
    with hold_gate(checkout.location, project.name, step.id):
        get_gate_watcher().begin_gate(walk.visit)
        runs_commands = bool(list_commands(gate))
        if work and runs_commands:
            work.note_scripts(hash_scripts(_open_files(checkout), gate))
        pending = _evaluate_work(project, walk, snapshot, gate, result, work)
        if work and runs_commands:
            work.add_gates_edits()
        with append_to_project(checkout, project.name) as log:
            _require_unmoved(project, log)
            evaluation = draft_evaluation(
                checkout,
                log.journal,
                pending,
                path=walk.path,
                step=step.id,
                project=log.name,
                walk=walk.id,
                snapshot=walk.snapshot,
                specification=step.directive.name,
            )
            record_verdict(log, walk, snapshot, result, evaluation)
            if work:
                work.record(log)
    return log


def _open_files(checkout: Checkout) -> Revision:
    """Open the work tree for its files, without the cost of compiling its definitions."""
    return load_revision_quietly(checkout, "HEAD")._replace(source=open_work_tree(checkout.store))


def _evaluate_work(
    project: Project,
    walk: Walk,
    snapshot: Snapshot,
    gate: Gate,
    result: StepResult,
    work: StepWork | None,
) -> PendingEvaluation:
    checkout = project.checkout
    step = snapshot.path.steps[walk.current_step]
    store = checkout.store
    needs_text = shows_text(gate)
    # Where text is graded, a file's id must come from the very bytes that were read.
    known = work.baseline.work_tree.files if work and not needs_text else None
    deliverables = collect_uncommitted(
        store,
        gate.deliverables,
        walk.start_commit,
        walk.started,
        needs_text=needs_text,
        known=known,
    )
    require_all_matched(store, deliverables)
    pending = evaluate_gate(
        checkout,
        gate,
        deliverables,
        task=snapshot.directives[step.directive.name]["description"],
        state=moves(step)["success"].apply(project.state, result.report),
        began=walk.started,
    )
    strays = deliverables.strays
    if strays and reads_text(gate) and pending.verdict.status == "failed":
        checkout.warn(
            f"{some(strays, 3)} was there before the walk, and is left out; "
            "`git add` makes it count"
        )
    return pending


def _require_unmoved(before: Project, after: Project) -> None:
    is_unmoved = before.head and after.head and before.head.id == after.head.id
    if not is_unmoved:
        hint = Hint(Call("next"), " shows where it stands")
        raise Refusal(Code.OUT_OF_ORDER, "the project changed while the gate ran", hint)
