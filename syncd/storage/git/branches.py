"""The branch under review: where it left its base, and what it is called."""

import os
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.default_branch import USUAL_NAMES, list_default_names
from syncd.storage.git.sources import resolve_commit
from syncd.storage.git.store import Head, Store

# A CI checkout is often detached, and then only these name its branch.
_CI_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")


class Branch(NamedTuple):
    base: str
    merge_base: str
    head: str
    names: list[str]
    commits: list[str]
    base_tip: str
    named_since: str = ""  # Records up to this id are of an earlier branch of the same name.


class _Base(NamedTuple):
    name: str
    commit: str


def load_branch(store: Store, base: str | None, remote: str, tip: str | None = None) -> Branch:
    """Describe HEAD, or else `tip`, as a branch off `base`, or else off the default branch."""
    location = store.location
    head = store.head()
    if tip not in (None, "HEAD", head.commit):
        head = Head(tip, None)
    if head.commit is None:
        raise Refusal(
            Code.NO_MERGE_BASE, "there is no commit yet", "commit the change, and review that"
        )
    found = _find_default_base(store, remote) if base is None else _find_base(store, base, remote)
    merge_base = _require_merge_base(location, found, head.commit)
    listing = program.answer(location, "rev-list", f"{merge_base}..{head.commit}", "--") or ""
    commits = listing.split()

    names = [head.branch] if head.branch else _name_detached_head(location, head.commit)
    # A fork's branch may be called main too, and then its name says nothing.
    names = [name for name in names if name != "HEAD" and not f"/{found.name}".endswith(f"/{name}")]
    if found.name == "HEAD" and not commits:
        names = []
    return Branch(found.name, merge_base, head.commit, names, commits, found.commit)


def find_merge_base(store: Store, base: str, remote: str, commit: str | None) -> str:
    """Return the commit at which `commit` left the branch `base`."""
    if commit is None:
        raise Refusal(Code.NO_MERGE_BASE, "there is no commit yet", "commit the base first")
    return _require_merge_base(store.location, _find_base(store, base, remote), commit)


def _find_base(store: Store, name: str, remote: str) -> _Base:
    try:
        return _Base(name, resolve_commit(store, name))
    except UsageError:
        commit = store.ref(f"refs/remotes/{remote}/{name}")
        if commit is None:
            raise
        return _Base(f"{remote}/{name}", commit)


def _find_default_base(store: Store, remote: str) -> _Base:
    on_remote = [f"{remote}/{name}" for name in list_default_names(store, remote)]
    for name in (*on_remote, *USUAL_NAMES):
        commit = store.ref(f"refs/remotes/{name}") or store.ref(f"refs/heads/{name}")
        if commit:
            return _Base(name, commit)
    raise UsageError(
        Code.USAGE,
        "there is no main branch to review against",
        f"name one as BASE, or run `git remote set-head {remote} --auto`",
    )


def _require_merge_base(location: Location, base: _Base, head: str) -> str:
    merge_base = program.answer(location, "merge-base", base.commit, head)
    if merge_base is not None:
        return merge_base
    if os.path.exists(os.path.join(location.common_dir, "shallow")):
        hint = "this clone is shallow; run `git fetch --unshallow`"
    else:
        hint = "name the branch that it is for"
    raise Refusal(Code.NO_MERGE_BASE, f"HEAD has no commit in common with {base.name}", hint)


def _name_detached_head(location: Location, commit: str) -> list[str]:
    """Return the names that CI gives the branch, or else those of the branches at a commit."""
    names = [os.environ[variable] for variable in _CI_BRANCH_VARIABLES if os.environ.get(variable)]
    if names:
        return names
    command = ("for-each-ref", f"--points-at={commit}", "--format=%(refname)")
    refs = program.answer(location, *command) or ""
    for ref in refs.split():
        if ref.startswith("refs/heads/"):
            names.append(ref.removeprefix("refs/heads/"))
        elif ref.startswith("refs/remotes/"):
            names.append(ref.split("/", 3)[-1])  # Without the remote's name.
    return names
