"""The edits that were made since a walk last looked, and so are in no report yet."""

from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.scopes import Scope
from syncd.storage.git.versions import Edit, Versions
from syncd.storage.git.work_tree import inspect_work_tree
from syncd.storage.records.project_record import Walk
from syncd.walks.project import Project
from syncd.walks.work.baseline import add_up_records, load_baseline
from syncd.walks.work.edits import find_own_edits
from syncd.walks.work.measure import take_baseline


def find_unreported_edits(project: Project, walk: Walk) -> dict[str, Edit]:
    """Leave out litter, and what a merge brought. For a walk in another worktree there are none."""
    so_far = add_up_records(project.records.list_walk(walk.id))
    before = load_baseline(project, so_far)
    if before is None:
        return {}
    versions = Versions(project.checkout.store)
    now = take_baseline(versions.store)
    edits = find_own_edits(versions, before, now, so_far.work.changes, Scope([]))
    untracked = {*before.work_tree.untracked, *now.work_tree.untracked}
    return {
        file: Edit(edit.before, edit.after)
        for file, edit in edits.items()
        if not edit.has_conflict and not (file in untracked and is_by_product(file))
    }


def find_uncovered_edits(project: Project, walk: Walk) -> dict[str, Edit]:
    """Return what is uncommitted and is not as a walk's reports left it. Leave out litter."""
    changes = add_up_records(project.records.list_walk(walk.id)).work.changes
    versions = Versions(project.checkout.store)
    now = inspect_work_tree(versions.store)
    litter = set(filter(is_by_product, now.untracked))
    edits = {}
    for file, version in sorted(now.files.items()):
        committed = versions.find(now.commit, file)
        is_reported = file in changes and changes[file].after == version
        if version != committed and not is_reported and file not in litter:
            edits[file] = Edit(committed, version)
    return edits
