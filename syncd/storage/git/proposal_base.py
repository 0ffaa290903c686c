"""The branch that a proposal is for, and the commit that it starts from."""

from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Option
from syncd.storage.git.default_branch import list_default_names
from syncd.storage.git.remotes import choose_request_remote
from syncd.storage.git.sources import resolve_commit
from syncd.storage.git.store import Store


class Base(NamedTuple):
    branch: str
    commit: str


def resolve_base(store: Store, typed: str | None) -> Base:
    """Return the base that the user typed, or else the default one.

    A branch is taken as the remote has it, so that commits which are only here stay out of the
    proposal.
    """
    branch = resolve_branch(store, typed)
    if typed is not None and typed not in (branch, f"{choose_request_remote(store)}/{branch}"):
        return Base(branch, resolve_commit(store, typed))
    tips = list_branch_tips(store, branch)
    if not tips:
        raise Refusal(Code.NO_BASE, "there is no commit to start from", "commit .syncd.yaml first")
    return Base(branch, tips[0])


def resolve_branch(store: Store, typed: str | None) -> str:
    """Return the branch that the user typed, or else the default one, or else the current one."""
    remote = choose_request_remote(store)
    names = list_default_names(store, remote)
    if typed and typed.isprintable():
        names = [typed, typed.removeprefix(f"{remote}/"), *names]
    for name in names:
        if name not in ("", "HEAD") and list_branch_tips(store, name):
            return name
    current = store.head().branch
    if not current:
        raise Refusal(
            Code.NO_BASE,
            "there is no main branch, and HEAD is on no other",
            Hint("name one with ", Option("base", "BRANCH")),
        )
    return current


def list_branch_tips(store: Store, branch: str) -> list[str]:
    """Return where a branch is: on the remote, as last fetched, and then in this clone."""
    remote = choose_request_remote(store)
    refs = [f"refs/heads/{branch}"]
    if remote:
        refs.insert(0, f"refs/remotes/{remote}/{branch}")
    commits = [store.ref(ref) for ref in refs]
    return list(dict.fromkeys(commit for commit in commits if commit))
