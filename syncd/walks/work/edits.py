"""The edits that were made in a work tree between two looks, less what other branches brought."""

from collections.abc import Collection
from typing import NamedTuple

from syncd.core.definitions.scopes import Scope
from syncd.core.engine.fingerprints import add_up
from syncd.storage.git.incoming import find_arrivals, find_departure
from syncd.storage.git.versions import Edit, Version, Versions
from syncd.storage.git.work_tree import WorkTree
from syncd.walks.work.baseline import Baseline


class OwnEdit(NamedTuple):
    """An edit that was made here. `before` already has what came in from other branches."""

    before: Version
    after: Version
    has_conflict: bool = False
    # After a conflict, `before` is no real version. This corrects the edit's fingerprint for that.
    correction: int = 0

    def fingerprint(self, versions: Versions) -> int:
        return add_up([versions.subtract(self.after, self.before), self.correction])


def find_own_edits(
    versions: Versions, old: Baseline, new: Baseline, worked_on: Collection[str], scope: Scope
) -> dict[str, OwnEdit]:
    """Compare two looks at the work tree. `worked_on` are the files that the walk has changed."""
    before, after = old.work_tree, new.work_tree
    if before.commit and not versions.store.has(before.commit):
        before = before._replace(commit=after.commit)  # It was amended, and then pruned.
    incoming = _list_incoming(versions, old._replace(work_tree=before), new, worked_on, scope)
    files = {*before.files, *after.files, *versions.diff(before.commit, after.commit)}
    files.update(*incoming)

    edits = {}
    for file in sorted(files):
        edit = OwnEdit(find_version(versions, before, file), find_version(versions, after, file))
        for arrived in incoming:
            if file in arrived:
                edit = _take_in(versions, edit, arrived[file])
        is_changed = edit.fingerprint(versions) if edit.has_conflict else edit.before != edit.after
        if is_changed:
            edits[file] = edit
    return edits


def find_version(versions: Versions, work_tree: WorkTree, file: str) -> Version:
    if file in work_tree.files:
        return work_tree.files[file]
    return versions.find(work_tree.commit, file)


def _list_incoming(
    versions: Versions, old: Baseline, new: Baseline, worked_on: Collection[str], scope: Scope
) -> list[dict[str, Edit]]:
    store = versions.store
    incoming = []
    departure = find_departure(store, old.work_tree, new.work_tree)
    if departure:
        # The walk's own commits must come along to the new branch.
        left = versions.diff(departure.old, departure.new)
        incoming.append({file: edit for file, edit in left.items() if file not in worked_on})
    for arrival in find_arrivals(store, old.work_tree, new.work_tree, old.tips, new.tips):
        edits = versions.diff(arrival.old, arrival.new)
        if not arrival.is_shared:
            # Anyone can make a local branch, and it must be no way to change the walk's own test.
            frozen = {file for file in worked_on if not scope.allows(file)}
            edits = {file: edit for file, edit in edits.items() if file not in frozen}
        incoming.append(edits)
    return incoming


def _take_in(versions: Versions, edit: OwnEdit, arrived: Edit) -> OwnEdit:
    """Move the start of an edit past a change that came from another branch."""
    merged = versions.merge(edit.before, arrived.before, arrived.after)
    if not merged.has_conflict:
        return edit._replace(before=merged.version)
    apparent = versions.subtract(merged.version, edit.before)
    real = versions.subtract(arrived.after, arrived.before)
    return OwnEdit(merged.version, edit.after, True, add_up([edit.correction, apparent, -real]))
