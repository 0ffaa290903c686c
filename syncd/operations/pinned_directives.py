"""A directive, or a file of its skill, as work that is under way knows it."""

from syncd.base.errors import Fault
from syncd.chains.status import load_chain
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.source import under
from syncd.repo.checkout import Checkout
from syncd.walks.position import unfinished


def pinned_directive(
    checkout: Checkout, name: str, project: str | None, of_any_chain: bool = False
) -> tuple[str, Document] | None:
    """From the project's walk, or else from a chain in which this worktree holds a claim; with words for which."""
    records = checkout.records()
    walk = unfinished(records.head(checkout.project(project)))
    if walk and (snapshot := records.snapshot(walk["snapshot"])) and name in snapshot.directives:
        return f"the walk of {walk['path']}", dict(snapshot.directives[name])
    for started in records.chains.started():
        chain = records.chain(records.chains.snapshot_of(started))
        if chain and name in chain.directives and _is_under_way(checkout, started, of_any_chain):
            return f"the chain {started}", dict(chain.directives[name])
    return None


def pinned_file(checkout: Checkout, directive: Document, file: str) -> bytes | None:
    """None if the skill has no such file, or this clone lacks it."""
    blob = directive.get("skill_files", {}).get(under(file))
    try:
        return checkout.store.read(blob) if blob else None
    except Fault:
        checkout.warn(f"this clone lacks the pinned version of {file}")
        return None


def _is_under_way(checkout: Checkout, chain: str, anywhere: bool) -> bool:
    board = load_chain(checkout, chain).board
    holders = {stand.worktree for stand in board.held.values()}
    is_held_here = bool(holders) and checkout.project(None) in holders
    return is_held_here or (anywhere and board.overall[0] not in ("completed", "stopped"))
