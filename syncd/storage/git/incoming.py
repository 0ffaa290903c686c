"""Finds what came into a work tree from other branches, by a merge, a rebase or a switch."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from syncd.base import files
from syncd.storage.git import program
from syncd.storage.git.default_branch import USUAL_NAMES
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Versions
from syncd.storage.git.work_tree import WorkTree

Tips = Mapping[str, str]  # The commit of each local and remote branch, by its ref.


class Arrival(NamedTuple):
    """The work tree stood on one commit of other people's, and now stands on another."""

    old: str | None
    new: str | None
    is_shared: bool = False  # It came from the default branch, or from one that is pushed.


def list_tips(store: Store, *filters: str) -> dict[str, str]:
    command = ("for-each-ref", "--format=%(refname) %(objectname)", *filters)
    listing = program.answer(store.location, *command, "refs/heads", "refs/remotes") or ""
    return dict(line.split(" ") for line in listing.split("\n") if line)


def find_default_tip(tips: Tips, remote: str) -> str | None:
    """Return the latest commit of the default branch that this clone knows to be shared."""
    refs = [f"refs/remotes/{remote}/{name}" for name in ("HEAD", *USUAL_NAMES)]
    refs += [f"refs/heads/{name}" for name in USUAL_NAMES]
    return next((tips[ref] for ref in refs if ref in tips), None)


def rewind_to_before_conflict(versions: Versions, work_tree: WorkTree) -> WorkTree:
    """Return the work tree as it was before the merge or the rebase that is under way, if one is.

    People learn of a conflict first, and only then start the walk in which they resolve it.
    """
    store = versions.store
    for folder in ("rebase-merge", "rebase-apply"):
        commit = _read_line(store, folder, "orig-head")
        if commit:
            branch = _read_line(store, folder, "head-name").removeprefix("refs/heads/")
            untracked = {file: work_tree.files[file] for file in work_tree.untracked}
            return WorkTree(commit, branch, [], untracked, work_tree.untracked)

    merged: set[str] = set()
    for other in work_tree.merging:
        merged.update(versions.diff(work_tree.commit, other))
    others = {file: version for file, version in work_tree.files.items() if file not in merged}
    return work_tree._replace(merging=[], files=others)


def find_departure(store: Store, before: WorkTree, after: WorkTree) -> Arrival | None:
    """Return the commits that a switch to another branch left behind, if it left any."""
    if None in (before.branch, after.branch) or before.branch == after.branch:
        return None
    if not (before.commit and after.commit) or store.contains(after.commit, before.commit):
        return None
    if store.ref(f"refs/heads/{before.branch}") is None:
        return None  # It was renamed.
    shared = _find_merge_bases(store, before.commit, [after.commit])
    return Arrival(before.commit, shared[0] if shared else None)


def find_arrivals(
    store: Store, before: WorkTree, after: WorkTree, old_tips: Tips, new_tips: Tips
) -> list[Arrival]:
    """List what arrived between two looks, from the branches that existed at the first.

    A branch that was made meanwhile is a backup or a side line of the work itself.
    """
    old_heads = _list_heads(before)
    new_heads = [head for head in _list_heads(after) if head not in old_heads]
    others = {
        ref: commit
        for ref, commit in new_tips.items()
        if (ref in old_tips or ref.rpartition("/")[2] in USUAL_NAMES)
        and not _is_own(ref, before, after, new_tips)
    }
    if not (old_heads and others):
        return []

    arrivals = []
    for head in new_heads:
        for shared in _find_merge_bases(store, head, set(others.values())):
            if any(store.contains(old_head, shared) for old_head in old_heads):
                continue
            # If that branch was itself rebased, only its old tip tells what was already here.
            sources = list_tips(store, "--contains", shared).keys() & others.keys()
            known = [old_tips[ref] for ref in sources & old_tips.keys() if store.has(old_tips[ref])]
            had = _find_merge_bases(store, old_heads[-1], [shared, *known])
            arrivals.append(Arrival(had[0] if had else None, shared, any(map(_is_shared, sources))))
    return arrivals


def _read_line(store: Store, *parts: str) -> str:
    return os.fsdecode(files.read(os.path.join(store.location.git_dir, *parts)) or b"").strip()


def _list_heads(work_tree: WorkTree) -> list[str]:
    return [work_tree.commit, *work_tree.merging] if work_tree.commit else []


def _is_shared(ref: str) -> bool:
    return ref.startswith("refs/remotes/") or ref.removeprefix("refs/heads/") in USUAL_NAMES


def _is_own(ref: str, before: WorkTree, after: WorkTree, tips: Tips) -> bool:
    """Return whether a ref is the branch that is being worked on, or a remote's copy of that."""
    if ref.startswith("refs/heads/"):
        name = ref.removeprefix("refs/heads/")
        # Work that begins on main moves to a branch. With no remote, main stays the base.
        has_remote_copy = any(other.endswith(f"/{name}") for other in tips if other != ref)
        is_only_base = name in USUAL_NAMES and not has_remote_copy
        return name == after.branch or (name == before.branch and not is_only_base)
    name = ref.split("/", 3)[-1]
    return name in (before.branch, after.branch) and name not in USUAL_NAMES


def _find_merge_bases(store: Store, commit: str, others: Iterable[str]) -> Sequence[str]:
    """Return the newest commits that `commit` shares with any of the others."""
    return (program.answer(store.location, "merge-base", "--all", commit, *others) or "").split()
