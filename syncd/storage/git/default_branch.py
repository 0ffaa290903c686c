"""What a repository's default branch is called.

That is the branch that the remote's HEAD names, or else one with a usual name. Callers differ in
whether the remote's copy of it comes before this clone's.
"""

from syncd.storage.git import program
from syncd.storage.git.store import Store

USUAL_NAMES = ("main", "master")
_BRANCH_PREFIXES = ("refs/remotes/", "refs/heads/")


def list_default_names(store: Store, remote: str | None) -> list[str]:
    """Return the names that the default branch may have, the likeliest first."""
    prefix = f"refs/remotes/{remote}/"
    target = program.answer(store.location, "symbolic-ref", "--quiet", prefix + "HEAD")
    if not target:
        return list(USUAL_NAMES)
    return [target.removeprefix(prefix), *USUAL_NAMES]


def list_possible_bases(store: Store, remote: str) -> set[str]:
    """Return each commit that the default branch may be at. It starts no process of its own."""
    on_remote = [f"{remote}/{name}" for name in ("HEAD", *USUAL_NAMES)]
    refs = [prefix + name for name in (*on_remote, *USUAL_NAMES) for prefix in _BRANCH_PREFIXES]
    return set(filter(None, map(store.ref, refs)))
