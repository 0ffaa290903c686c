"""Tells the work of one worktree from what it took in. In doubt, work is its own, so that none goes unjudged."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from syncd.storage.git import program
from syncd.storage.git.store import Store

# A reflog's entries that only moved HEAD. Git does not translate these.
_MOVE = re.compile(
    r"(checkout|reset|clone|[Bb]ranch):|[^:]*\((start|finish|abort)\):|(merge|pull)[^:]*: Fast-forward|$"
)
_ONE_COMMIT = re.compile(r"commit( \(amend\))?:|[^:]*\(pick\):")
_SWITCH = re.compile(r"checkout: moving from (\S+) to (\S+)")
_PULL_OF_UPSTREAM = re.compile(r"pull( -\S+)*( [^-\s]\S*)?( -\S+)*: Fast-forward")
_PLAIN = (
    "-r",
    "--root",
    "--no-renames",
    "--no-commit-id",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
)


def own_work(
    store: Store, base: str | None, head: str, others: Sequence[str]
) -> tuple[str | None, set[str]]:
    """Where the commits since `base` that `others` lack begin, and the files that they change."""
    parents = _commits(store, [head], [base, *others])
    files, idle_merges = _files(store, parents)
    changing = [one for one in parents if one not in idle_merges]
    if not changing:
        return head, set()
    return next(iter(parents[changing[-1]]), None), files


def files_made_here(
    store: Store, base: str | None, head: str, mainline: str, is_rework: bool
) -> set[str] | None:
    """Those that this worktree has committed since `base`, or taken from any branch but `mainline`.

    None if its reflog does not go back that far, unless it `is_rework`, whose earlier files are known anyway.
    """
    entries = _reflog(store, "HEAD")
    whole = len(entries) - 1 if is_rework else None
    since = max((at for at, (commit, _) in enumerate(entries) if commit == base), default=whole)
    if entries[0][0] != head or since is None:
        return None
    names_it = re.compile(rf"[ /']{re.escape(mainline)}(?![\w/.-])")
    made, branch = set(), store.head().branch
    for (commit, action), (before, _) in pairwise(entries[: since + 1]):
        made |= set() if _MOVE.match(action) else {commit}
        starts = []
        if switch := _SWITCH.fullmatch(action):
            branch, action = switch[1], f" {switch[2]}"
            # Only the new branch's own reflog says where `git switch -c NEW main` began it.
            log = _reflog(store, f"refs/heads/{switch[2]}")
            starts = [
                one for one, said in log if said.startswith("branch: ") and names_it.search(said)
            ]
        is_mainline = names_it.search(action) or (
            branch == mainline and _PULL_OF_UPSTREAM.fullmatch(action)
        )
        if not (is_mainline or _ONE_COMMIT.match(action)):
            made |= _commits(store, [commit], [before, base, *starts]).keys()
    return _files(
        store,
        {one: parents for one, parents in _commits(store, made, [base]).items() if one in made},
    )[0]


def _reflog(store: Store, ref: str) -> list[tuple[str, str]]:
    """Newest first: a commit, and what moved the ref to it."""
    listed = program.answer(
        store.location, "reflog", "show", "--no-show-signature", "--format=%H %gs", ref, "--"
    )
    return [line.partition(" ")[::2] for line in (listed or "").split("\n")]


def _commits(
    store: Store, tips: Collection[str], but: Sequence[str | None]
) -> dict[str, list[str]]:
    """Newest first, each with its parents."""
    asked = [*filter(store.has, tips), *(f"^{one}" for one in but if one and store.has(one))]
    listed = program.output(
        store.location, "rev-list", "--topo-order", "--parents", "--stdin", given=_lines(asked)
    )
    return {commit: parents for commit, *parents in map(str.split, listed.decode().splitlines())}


def _files(store: Store, commits: dict[str, list[str]]) -> tuple[set[str], set[str]]:
    """The files that they change, and the merges among them that change none."""
    merges = {
        one: _changed_in_merge(store, one) for one, parents in commits.items() if len(parents) > 1
    }
    given = _lines(commits.keys() - merges)
    plain = program.output(
        store.location, "diff-tree", "--stdin", *_PLAIN, "--name-only", "-z", given=given
    )
    return set(program.fields(plain)).union(*merges.values()), {
        one for one, files in merges.items() if not files
    }


def _changed_in_merge(store: Store, commit: str) -> list[str]:
    """Files with lines that no parent had. Of a file that merged cleanly, git's dense diff shows nothing."""
    differing = program.output(
        store.location, "diff-tree", *_PLAIN, "-c", "--name-only", "-z", commit
    )
    return [
        file
        for file in program.fields(differing)
        if program.output(
            store.location, "diff-tree", *_PLAIN, "--cc", commit, "--", f":(literal){file}"
        ).strip()
    ]


def _lines(names: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
