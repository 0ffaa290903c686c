"""Tells the work of one worktree from what it took in.

In doubt, work is the worktree's own, so that none goes unjudged.
"""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from syncd.storage.git import program
from syncd.storage.git.store import Store

# These match the actions in a reflog, which git does not translate.
_ONLY_MOVES_HEAD = re.compile(
    r"(checkout|reset|clone|[Bb]ranch):"
    r"|[^:]*\((start|finish|abort)\):"
    r"|(merge|pull)[^:]*: Fast-forward"
    r"|$"
)
_MAKES_ONE_COMMIT = re.compile(r"commit( \(amend\))?:|[^:]*\(pick\):")
_SWITCHES_BRANCH = re.compile(r"checkout: moving from (?P<old>\S+) to (?P<new>\S+)")
_PULLS_UPSTREAM = re.compile(r"pull( -\S+)*( [^-\s]\S*)?( -\S+)*: Fast-forward")

_DIFF_TREE = (
    "diff-tree",
    "-r",
    "--root",
    "--no-renames",
    "--no-commit-id",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
)

_Parents = dict[str, list[str]]  # By commit, newest first.


class OwnWork(NamedTuple):
    start: str | None  # The commit before it.
    files: set[str]


class _ReflogEntry(NamedTuple):
    commit: str
    action: str  # What moved the ref to that commit.


def find_own_work(store: Store, base: str | None, head: str, others: Sequence[str]) -> OwnWork:
    """Return the work in the commits since `base` that the commits `others` lack."""
    parents = _list_commits(store, [head], excluded=[base, *others])
    merges = _list_merge_changes(store, parents)
    # A merge counts only if it changes something itself.
    commits = [commit for commit in parents if commit not in merges or merges[commit]]
    if not commits:
        return OwnWork(head, set())
    oldest_parents = parents[commits[-1]]
    start = oldest_parents[0] if oldest_parents else None
    return OwnWork(start, _list_changed_files(store, parents, merges))


def find_files_made_here(
    store: Store, base: str | None, head: str, mainline: str, is_rework: bool
) -> set[str] | None:
    """Return the files that this worktree committed since `base`, or took from another branch.

    What it took from `mainline` is left out. None means that the reflog does not go back far
    enough. For rework any reflog will do, as the earlier files are known anyway.
    """
    reflog = _read_reflog(store, "HEAD")
    if reflog[0].commit != head:
        return None
    at_base = [position for position, entry in enumerate(reflog) if entry.commit == base]
    if at_base:
        reflog = reflog[: at_base[-1] + 1]
    elif not is_rework:
        return None

    own = _find_own_commits(store, reflog, base, mainline)
    reachable = _list_commits(store, own, excluded=[base])
    parents = {commit: reachable[commit] for commit in reachable if commit in own}
    return _list_changed_files(store, parents, _list_merge_changes(store, parents))


def _find_own_commits(
    store: Store, reflog: list[_ReflogEntry], base: str | None, mainline: str
) -> set[str]:
    """Go back through HEAD's reflog, for the commits that did not come from `mainline`."""
    mainline_name = re.compile(rf"[ /']{re.escape(mainline)}(?![\w/.-])")
    branch = store.head().branch
    own: set[str] = set()
    for (commit, action), earlier in pairwise(reflog):
        if not _ONLY_MOVES_HEAD.match(action):
            own.add(commit)

        excluded = [earlier.commit, base]
        switch = _SWITCHES_BRANCH.fullmatch(action)
        if switch:
            branch = switch["old"]
            is_from_mainline = bool(mainline_name.search(" " + switch["new"]))
            excluded += _find_branch_starts(store, switch["new"], mainline_name)
        else:
            is_pull = branch == mainline and _PULLS_UPSTREAM.fullmatch(action)
            is_from_mainline = bool(is_pull or mainline_name.search(action))

        if not is_from_mainline and not _MAKES_ONE_COMMIT.match(action):
            own.update(_list_commits(store, [commit], excluded=excluded))
    return own


def _find_branch_starts(store: Store, branch: str, origin_name: re.Pattern[str]) -> list[str]:
    """Return where `git switch -c BRANCH ORIGIN` began a branch. Only its own reflog says."""
    return [
        entry.commit
        for entry in _read_reflog(store, f"refs/heads/{branch}")
        if entry.action.startswith("branch: ") and origin_name.search(entry.action)
    ]


def _read_reflog(store: Store, ref: str) -> list[_ReflogEntry]:
    """Return a ref's reflog, newest first. If it has none, there is one blank entry."""
    command = ("reflog", "show", "--no-show-signature", "--format=%H %gs", ref, "--")
    listing = program.answer(store.location, *command) or ""
    entries = []
    for line in listing.split("\n"):
        commit, _, action = line.partition(" ")
        entries.append(_ReflogEntry(commit, action))
    return entries


def _list_commits(store: Store, tips: Collection[str], excluded: Sequence[str | None]) -> _Parents:
    """Return the commits that `tips` reach and `excluded` do not. Absent ones are passed over."""
    revisions = [tip for tip in tips if store.has(tip)]
    revisions += [f"^{commit}" for commit in excluded if commit and store.has(commit)]
    command = ("rev-list", "--topo-order", "--parents", "--stdin")
    listing = program.output(store.location, *command, given=program.encode_lines(revisions))
    return {commit: parents for commit, *parents in map(str.split, listing.decode().splitlines())}


def _list_changed_files(store: Store, commits: _Parents, merges: dict[str, list[str]]) -> set[str]:
    ordinary = program.encode_lines(commit for commit in commits if commit not in merges)
    command = (*_DIFF_TREE, "--stdin", "--name-only", "-z")
    files = program.split_fields(program.output(store.location, *command, given=ordinary))
    return set(files).union(*merges.values())


def _list_merge_changes(store: Store, commits: _Parents) -> dict[str, list[str]]:
    """Map each merge among `commits` to the files that it changes itself."""
    merges = [commit for commit, parents in commits.items() if len(parents) > 1]
    return {merge: _list_files_edited_by_merge(store, merge) for merge in merges}


def _list_files_edited_by_merge(store: Store, merge: str) -> list[str]:
    """Return the files with lines that no parent had."""
    listing = program.output(store.location, *_DIFF_TREE, "-c", "--name-only", "-z", merge)
    edited = []
    for file in program.split_fields(listing):
        # Of a file that merged cleanly, git's dense diff shows nothing.
        paths = program.literal_paths([file])
        if program.output(store.location, *_DIFF_TREE, "--cc", merge, "--", *paths).strip():
            edited.append(file)
    return edited
