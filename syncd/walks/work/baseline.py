"""The work tree as a walk last saw it. It names untracked files, so it is never shared."""

import contextlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from syncd.base import files
from syncd.base.canonical import digest
from syncd.base.location import Location
from syncd.storage.git.incoming import list_tips
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Version
from syncd.storage.git.work_tree import WorkTree
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.work import Work
from syncd.walks.project import Project


class Baseline(NamedTuple):
    work_tree: WorkTree
    tips: dict[str, str]  # Where each branch was.

    def with_files(self, versions: Mapping[str, Version]) -> "Baseline":
        files = {**self.work_tree.files, **versions}
        return self._replace(work_tree=self.work_tree._replace(files=files))


class WalkSoFar(NamedTuple):
    """A walk's records in order, and its work over all of them."""

    records: list[ProjectRecord]
    work: Work

    @property
    def last_look(self) -> ProjectRecord | None:
        """The last record that looked at the work tree. A walk from an older release has none."""
        return next((record for record in reversed(self.records) if record.work), None)


def add_up_records(records: Sequence[ProjectRecord]) -> WalkSoFar:
    looks = [record.work.unescape_names() for record in records if record.work]
    work = looks[0] if looks else Work()
    for later in looks[1:]:
        work = work.followed_by(later)
    return WalkSoFar(list(records), work)


def load_baseline(project: Project, so_far: WalkSoFar) -> Baseline | None:
    """Return what the walk last saw, if that was in this worktree."""
    return _read_baselines(project).get(so_far.last_look.id) if so_far.last_look else None


def has_baselines(location: Location, project: str) -> bool:
    """Return whether a project's walk has ever looked at this worktree. It reads no record."""
    return os.path.exists(_name_file(location, project))


def rebuild_baseline(store: Store, so_far: WalkSoFar) -> Baseline:
    """Work out from the records what the walk last saw in another worktree or clone."""
    record = so_far.last_look or so_far.records[-1]
    commit = record.commit
    if commit is not None and not store.has(commit):
        commit = store.head().commit
    versions = {file: change.after for file, change in so_far.work.changes.items()}
    return Baseline(WorkTree(commit, record.branch, [], versions, []), list_tips(store))


def save_baseline(project: Project, baseline: Baseline, last_look: ProjectRecord | None) -> None:
    """Keep the baseline for the project's new record, which is not committed yet.

    That of `last_look` stays too, in case the commit fails.
    """
    assert project.head is not None
    kept = {
        record: old
        for record, old in _read_baselines(project).items()
        if last_look and record == last_look.id
    }
    kept[project.head.id] = baseline
    files.replace(_name_file(project.checkout.location, project.name), json.dumps(kept).encode())


def drop_baselines(project: Project) -> None:
    with contextlib.suppress(OSError):
        os.unlink(_name_file(project.checkout.location, project.name))


def _read_baselines(project: Project) -> dict[str, Baseline]:
    try:
        stored = json.loads(
            files.read(_name_file(project.checkout.location, project.name)) or b"{}"
        )
        return {record: Baseline(WorkTree(*tree), tips) for record, (tree, tips) in stored.items()}
    except (ValueError, TypeError, AttributeError):
        return {}  # The records tell enough to go on.


def _name_file(location: Location, project: str) -> str:
    name = digest(project.encode())[:16]
    return location.worktree_path("local", "walks", f"{name}.json")
