"""Finds a directive, or a file of its skill, as work that is under way is pinned to it."""

from typing import NamedTuple

from syncd.base.errors import Fault
from syncd.chains.status import load_chain
from syncd.core.definitions.documents import Document
from syncd.core.definitions.source import READ_LIMIT, join_path
from syncd.core.engine.walk_state import ENDED
from syncd.repo.checkout import Checkout
from syncd.storage.git.filters import Filters
from syncd.walks.project import Project


class PinnedDirective(NamedTuple):
    pinned_by: str  # such as "the walk of fix_bug"
    document: Document


def find_pinned_directive(
    checkout: Checkout, name: str, project: str | None, *, in_any_chain: bool = False
) -> PinnedDirective | None:
    """Look in the project's walk, and then in each chain where this worktree holds a claim.

    With `in_any_chain`, a chain that is under way needs no claim.
    """
    current = Project(checkout, project)
    records = current.records
    walk = current.walk
    snapshot = records.snapshot(walk.snapshot) if walk else None
    if walk and snapshot and name in snapshot.directives:
        return PinnedDirective(f"the walk of {walk.path}", dict(snapshot.directives[name]))

    for chain_name in records.chains.started():
        chain = records.chain(records.chains.pinned_snapshot(chain_name))
        if chain is None or name not in chain.directives:
            continue
        if _has_claim(checkout, chain_name) or (in_any_chain and _is_open(checkout, chain_name)):
            return PinnedDirective(f"the chain {chain_name}", dict(chain.directives[name]))
    return None


def read_pinned_file(checkout: Checkout, directive: Document, file: str) -> bytes | None:
    """Read a file of a pinned skill. Return None if it has no such file, or this clone lacks it."""
    blob = directive.get("skill_files", {}).get(join_path(file))
    if not blob:
        return None
    try:
        path = join_path(directive["skill"], file)
        return Filters(checkout.store, [path]).read(path, blob, READ_LIMIT)
    except Fault:
        checkout.warn(f"this clone lacks the pinned version of {file}")
        return None


def _has_claim(checkout: Checkout, chain: str) -> bool:
    claims = load_chain(checkout, chain).state.held.values()
    return any(claim.worktree == checkout.project(None) for claim in claims)


def _is_open(checkout: Checkout, chain: str) -> bool:
    return load_chain(checkout, chain).state.overall.status not in ENDED
