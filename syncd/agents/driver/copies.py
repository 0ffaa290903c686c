"""Keeps copies of uncommitted work that an agent may undo, since it may be the user's.

A path is walked in the user's worktree, where nothing tells their edits from the agent's.
"""

from collections.abc import Mapping

from syncd.base.assignment import Assignment
from syncd.base.canonical import hash_values
from syncd.base.wording import printable, some_files
from syncd.repo.checkout import Checkout
from syncd.storage.git.set_aside import keep_edits, list_kept_files
from syncd.storage.git.versions import Edit, Versions
from syncd.storage.git.work_tree import inspect_work_tree
from syncd.storage.records.project_record import Walk
from syncd.walks.project import Project
from syncd.walks.work.track import StepWork
from syncd.walks.work.unreported import find_uncovered_edits

_REFS = "refs/syncd/copies/"


def copy_uncommitted_work(project: Project, walk: Walk) -> None:
    """Keep what is uncommitted as a run begins, but for the walk's own work, and say where."""
    checkout = project.checkout
    edits = find_uncovered_edits(project, walk)
    ref = _REFS + _identify_edits(edits)
    kept = keep_edits(checkout.store, ref, edits, "What was uncommitted when a run began")
    if kept:
        checkout.warn(
            f"the agent may change what is uncommitted here ({some_files(kept)}); "
            f"`git restore --source={ref} FILE` brings a file back as it is now"
        )
    left = [file for file in edits if file not in kept]
    if left:
        checkout.warn(f"the agent may change {some_files(left)}, of which git can keep no copy")


def copy_refused_edits(checkout: Checkout, assignment: Assignment) -> None:
    """Keep the edits outside a step's scope, before its agent is told to undo them."""
    edits = find_edits_out_of_scope(Project(checkout, assignment.project))
    ref = _name_refused_refs(assignment) + _identify_edits(edits)
    keep_edits(checkout.store, ref, edits, f"Changes outside the scope of {assignment.step}")


def warn_of_undone_edits(checkout: Checkout, assignment: Assignment) -> None:
    """Name the copies of refused edits that are no longer in the work tree."""
    store = checkout.store
    refs = [ref for ref in store.ref_names() if ref.startswith(_name_refused_refs(assignment))]
    if not refs:
        return
    versions = Versions(store)
    now = inspect_work_tree(store)
    for ref in refs:
        undone = []
        for file in list_kept_files(store, ref):
            current = now.files.get(file, versions.find(now.commit, file))
            if current != versions.find(store.ref(ref), file):
                undone.append(file)
        if undone:
            checkout.warn(describe_undoing(undone, f"outside the scope of {assignment.step}", ref))


def find_edits_out_of_scope(project: Project) -> dict[str, Edit]:
    walk = project.require_walk("check a step of")
    forbidden = StepWork(project, walk, project.require_snapshot(walk), {}).out_of_scope
    return {file: Edit(edit.before, edit.after) for file, edit in forbidden.items()}


def name_aside_ref(assignment: Assignment) -> str:
    """Name the ref that keeps the edits of a conversation that must not stay."""
    return f"refs/syncd/set-aside/{_identify_conversation(assignment)}"


def describe_undoing(files: list[str], why: str, ref: str) -> str:
    return (
        f"{some_files(files)} changed {why}, and that was undone; "
        f"if you want it, `git show --binary {ref} | git apply` brings it back"
    )


def _name_refused_refs(assignment: Assignment) -> str:
    """Return how the names begin. One conversation may be refused several times."""
    return f"{_REFS}{_identify_conversation(assignment)}-"


def _identify_conversation(assignment: Assignment) -> str:
    return assignment.actor.rpartition("/")[2]


def _identify_edits(edits: Mapping[str, Edit]) -> str:
    return hash_values([[printable(file), edit.after] for file, edit in edits.items()])[:12]
