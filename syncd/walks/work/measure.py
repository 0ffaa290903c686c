"""Sorts a step's edits into the walk's work, strays, and what breaks the step's scope."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from syncd.base.together import Task
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.scopes import Scope
from syncd.core.definitions.state import State
from syncd.core.engine.fingerprints import add_up, format_fingerprint
from syncd.storage.git.incoming import list_tips
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Edit, Versions
from syncd.storage.git.work_tree import inspect_work_tree, keep_versions
from syncd.storage.records.work import FileChange, Work
from syncd.walks.work.baseline import Baseline, WalkSoFar
from syncd.walks.work.edits import OwnEdit, find_own_edits


class Measured(NamedTuple):
    """What a step has done since the last look."""

    work: Work
    out_of_scope: dict[str, OwnEdit]
    baseline: Baseline  # For the next look. In it, the edits out of scope are still to be made.


def take_baseline(store: Store, meanwhile: Callable[[], None] | None = None) -> Baseline:
    tips = Task(lambda: list_tips(store))
    return Baseline(inspect_work_tree(store, meanwhile), tips.wait())


def measure_step(
    store: Store, so_far: WalkSoFar, old: Baseline, new: Baseline, scope: Scope, report: State
) -> Measured:
    """Compare a new look at the work tree with the last one."""
    versions = Versions(store)
    earlier = so_far.work.changes
    edits = find_own_edits(versions, old, new, earlier, scope)
    untracked = _find_untracked(versions, old, new, edits)

    allowed = _select_allowed(versions, so_far, scope, edits)
    others = {file: edit for file, edit in edits.items() if file not in allowed}
    strays, out_of_scope = _sort_out_strays(others, untracked, earlier)

    new_files = allowed.keys() & untracked
    keep_versions(store, {file: edits[file].after for file in new_files})
    rewritten_strays = new_files.intersection(so_far.work.strays).difference(earlier)
    allowed |= {file: OwnEdit(None, edits[file].after) for file in rewritten_strays}
    changes = _extend_changes(versions, earlier, allowed)
    for file in new_files - _select_reported(new_files, report):
        if file not in earlier or earlier[file].loose:
            changes[file] = changes[file].replace(loose=True)

    undone = {file: edit.before for file, edit in out_of_scope.items()}
    return Measured(Work(changes=changes, strays=strays), out_of_scope, new.with_files(undone))


def is_protected(file: str, earlier: Mapping[str, FileChange], *, is_tracked: bool) -> bool:
    """Return whether an edit to a file outside the scope is refused, and does not only warn."""
    return is_tracked or (file in earlier and not is_by_product(file))


def _sort_out_strays(
    edits: Mapping[str, OwnEdit], untracked: set[str], earlier: Mapping[str, FileChange]
) -> tuple[tuple[str, ...], dict[str, OwnEdit]]:
    """Split the edits outside a scope into those that only warn, and those that are refused."""
    strays = []
    refused = {}
    for file, edit in edits.items():
        if is_protected(file, earlier, is_tracked=file not in untracked) and not edit.has_conflict:
            refused[file] = edit
        elif edit.after is not None:
            strays.append(file)
    return tuple(strays), refused


def _find_untracked(
    versions: Versions, old: Baseline, new: Baseline, edits: Mapping[str, OwnEdit]
) -> set[str]:
    """Return the edited files that git knows nothing of."""
    removed = {file for file in old.work_tree.untracked if file not in new.work_tree.files}
    candidates = edits.keys() & {*new.work_tree.untracked, *removed}
    return {file for file in candidates if versions.find(new.work_tree.commit, file) is None}


def _select_allowed(
    versions: Versions, so_far: WalkSoFar, scope: Scope, edits: Mapping[str, OwnEdit]
) -> dict[str, OwnEdit]:
    allowed = {file: edit for file, edit in edits.items() if scope.allows(file)}
    for file in edits.keys() & so_far.work.changes.keys():
        if edits[file].has_conflict:  # The walk's own work clashes with the base's.
            allowed[file] = edits[file]
    if has_just_restarted(so_far):
        # To begin again, it must be possible to take the old walk's work out.
        for file, change in so_far.work.changes.items():
            if file in edits and edits[file].after == change.before:
                allowed[file] = edits[file]

    others = [edit for file, edit in edits.items() if file not in allowed]
    if any(edit.has_conflict for edit in others):
        # If the base renamed a file, the walk's work leaves one name and appears under another.
        has_only_moved = add_up(edit.fingerprint(versions) for edit in others) == 0
        if has_only_moved:
            return dict(edits)
    return allowed


def has_just_restarted(so_far: WalkSoFar) -> bool:
    """Return whether the walk restarts another, and has not left its first step."""
    steps = {record.walk.step for record in so_far.records if record.walk}
    return so_far.work.restarts is not None and len(steps) == 1


def _extend_changes(
    versions: Versions, earlier: Mapping[str, FileChange], edits: Mapping[str, OwnEdit]
) -> dict[str, FileChange]:
    """Return the walk's whole change to each of the files that a step has edited."""
    whole = {file: _join_edits(versions, earlier.get(file), edit) for file, edit in edits.items()}
    # Fingerprints come first, as taking them notes how many lines each version has.
    deltas = {
        file: versions.subtract(edit.after, edit.before) for file, edit in whole.items() if edit
    }
    counted = [whole[file] or Edit(edit.before, edit.after) for file, edit in edits.items()]
    changes = {}
    for file, lines in zip(edits, versions.count_lines(counted), strict=True):
        edit = whole[file]
        if edit:
            fingerprint = format_fingerprint(deltas[file])
            changes[file] = FileChange(
                before=edit.before, after=edit.after, fingerprint=fingerprint, lines=lines
            )
        else:
            changes[file] = _add_merged_edit(versions, earlier.get(file), edits[file], lines)
    return changes


def _join_edits(versions: Versions, earlier: FileChange | None, edit: OwnEdit) -> Edit | None:
    """Return one edit that does what both do, or None if a conflict lies between."""
    if edit.has_conflict or (earlier and earlier.merged):
        return None
    if earlier is None:
        return Edit(edit.before, edit.after)
    # The base may have changed the file in between. That belongs before the walk's work.
    start = versions.merge(earlier.before, earlier.after, edit.before)
    return None if start.has_conflict else Edit(start.version, edit.after)


def _add_merged_edit(
    versions: Versions, earlier: FileChange | None, edit: OwnEdit, lines: int | None
) -> FileChange:
    delta = edit.fingerprint(versions)
    if earlier:
        delta = add_up([earlier.delta, delta])
        lines = None if lines is None or earlier.lines is None else earlier.lines + lines
    return FileChange(
        before=earlier.before if earlier else edit.before,
        after=edit.after,
        fingerprint=format_fingerprint(delta),
        lines=lines,
        merged=True,
    )


def _select_reported(new_files: set[str], report: State) -> set[str]:
    """Select the new files that a step's report names, as it would a test."""
    reported = " ".join(value for value in report.values() if isinstance(value, str))
    if not (new_files and reported):
        return set()
    from pathlib import PurePosixPath

    words = set(re.findall(r"[\w-]+", reported))
    paths = {file: PurePosixPath(file) for file in new_files if not is_by_product(file)}
    return {file for file, path in paths.items() if path.name in reported or path.stem in words}
