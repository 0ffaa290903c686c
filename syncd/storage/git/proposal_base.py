"""The branch that a proposal is for, and the commit that it starts from."""

from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.storage.git import program, remotes
from syncd.storage.git.sources import commit_named
from syncd.storage.git.store import Store


class Base(NamedTuple):
    branch: str
    commit: str


def base_named(store: Store, typed: str | None) -> Base:
    """A branch is taken as the remote has it, so that commits which are only here stay out of the proposal."""
    branch = branch_meant(store, typed)
    if typed is not None and typed not in (branch, f"{remotes.for_requests(store)}/{branch}"):
        return Base(branch, commit_named(store, typed))
    if not (found := tips(store, branch)):
        raise Refusal(Code.NO_BASE, "there is no commit to start from", "commit .syncd.yaml first")
    return Base(branch, found[0])


def branch_meant(store: Store, typed: str | None) -> str:
    """The branch that was typed, or else the default one."""
    remote = remotes.for_requests(store)
    names = [typed, typed.removeprefix(f"{remote}/")] if typed and typed.isprintable() else []
    prefix = f"refs/remotes/{remote}/"
    default = (
        program.answer(store.location, "symbolic-ref", "--quiet", prefix + "HEAD") or ""
    ).removeprefix(prefix)
    for name in (*names, default, "main", "master"):
        if name not in ("", "HEAD") and tips(store, name):
            return name
    if branch := store.head().branch:
        return branch
    raise Refusal(
        Code.NO_BASE,
        "there is no main branch, and HEAD is on no other",
        "name one with --base BRANCH",
    )


def tips(store: Store, branch: str) -> list[str]:
    """The remote's, as last fetched, and then this clone's."""
    remote = remotes.for_requests(store)
    refs = [f"refs/remotes/{remote}/{branch}"] * bool(remote) + [f"refs/heads/{branch}"]
    return list(dict.fromkeys(filter(None, map(store.ref, refs))))
