"""The branch under review: where it left its base, and what it is called."""

import os
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.storage.git import program
from syncd.storage.git.sources import commit_named
from syncd.storage.git.store import Store

# A CI checkout is often detached, and then only these name its branch.
_CI_BRANCH = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")


class Branch(NamedTuple):
    base: str
    merge_base: str
    head: str
    names: list[str]
    commits: list[str]


def branch_from(store: Store, base: str | None, remote: str) -> Branch:
    location, head = store.location, store.head()
    if head.commit is None:
        raise Refusal(
            Code.NO_MERGE_BASE, "there is no commit yet", "commit the change, and review that"
        )
    base, commit = _base(store, base, remote)
    merge_base = program.answer(location, "merge-base", commit, head.commit)
    if merge_base is None:
        is_shallow = os.path.exists(os.path.join(location.common_dir, "shallow"))
        hint = (
            "this clone is shallow; run `git fetch --unshallow`"
            if is_shallow
            else "name the branch that it is for"
        )
        raise Refusal(Code.NO_MERGE_BASE, f"HEAD has no commit in common with {base}", hint)
    names = [head.branch] if head.branch else list(filter(None, map(os.environ.get, _CI_BRANCH)))
    if not names:
        pointing = (
            program.answer(location, "for-each-ref", "--points-at=HEAD", "--format=%(refname)")
            or ""
        )
        refs = (
            ref.split("/", 3 if ref.startswith("refs/remotes/") else 2) for ref in pointing.split()
        )
        names = [parts[-1] for parts in refs if parts[1] in ("heads", "remotes")]
    # A fork's branch may be called main too, and then its name says nothing.
    names = [name for name in names if name != "HEAD" and not f"/{base}".endswith(f"/{name}")]
    commits = (
        program.answer(location, "rev-list", f"{merge_base}..{head.commit}", "--") or ""
    ).split()
    return Branch(
        base, merge_base, head.commit, names if commits or base != "HEAD" else [], commits
    )


def _base(store: Store, typed: str | None, remote: str) -> tuple[str, str]:
    if typed is not None:
        try:
            return typed, commit_named(store, typed)
        except UsageError:
            if commit := store.ref(f"refs/remotes/{remote}/{typed}"):
                return f"{remote}/{typed}", commit
            raise
    default = program.answer(
        store.location, "symbolic-ref", "--quiet", "--short", f"refs/remotes/{remote}/HEAD"
    )
    for name in filter(None, (default, f"{remote}/main", f"{remote}/master", "main", "master")):
        if commit := store.ref(f"refs/remotes/{name}") or store.ref(f"refs/heads/{name}"):
            return name, commit
    raise UsageError(
        Code.USAGE, "there is no main branch to review against", "name one: syncd review BASE"
    )
