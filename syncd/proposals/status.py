"""Report whether proposals are open or merged, and which user directives wait in them."""

import os
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import SyncdError
from syncd.base.replies.proposals import ProposalState
from syncd.core.definitions.documents import Document
from syncd.proposals.branches import require_proposal
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.storage.git import remotes, sources
from syncd.storage.git.proposal_branches import Proposal, find_proposals
from syncd.storage.git.status import list_uncommitted


class ProposedDirective(NamedTuple):
    branch: str
    document: Document


def proposals(checkout: Checkout, branch: str | None = None) -> list[ProposalState]:
    """Return whether each proposal, or the one named, is open or merged.

    The answer comes from the forge if that can be asked, and otherwise from git.
    """
    bases = {proposal.base for proposal in _select_proposals(checkout, branch)}
    if bases:
        _fetch(checkout, bases)
    states = []
    has_forge = True
    for proposal in _select_proposals(checkout, branch):  # Again, as fetching may have moved them.
        state = read_state_from_git(checkout, proposal)
        if has_forge:
            has_forge = update_state_from_forge(checkout, state)
        states.append(state)
    return states


def find_proposed_directives(checkout: Checkout) -> dict[str, ProposedDirective]:
    """Find the user directives that unmerged proposals add, by name. Only git is asked."""
    directives: dict[str, ProposedDirective] = {}
    for proposal in find_proposals(checkout.store):
        if not proposal.blobs or proposal.is_merged:
            continue
        before = load_catalog(checkout, sources.Committed(checkout.store, proposal.fork))
        after = load_catalog(checkout, sources.Committed(checkout.store, proposal.tip))
        for name, entry in after.names["directive"].items():
            if name in before.names["directive"] or entry.left_out:
                continue
            document = after.document(entry)
            if entry.is_user or "trigger" in document:
                directives.setdefault(name, ProposedDirective(proposal.branch, document))
    return directives


def read_state_from_git(checkout: Checkout, proposal: Proposal) -> ProposalState:
    state = ProposalState(
        branch=proposal.branch,
        commit=proposal.tip,
        base=proposal.base,
        title=proposal.title,
        files=list(proposal.blobs),
        state="open" if proposal.pushed else "local",
        source="git",
        request=None,
        url=None,
        copies=list_uncommitted_copies(checkout, proposal),
    )
    if proposal.is_merged:
        state["state"] = "merged"
    return state


def update_state_from_forge(checkout: Checkout, state: ProposalState) -> bool:
    """Correct what git said of a proposal. Return False if there is no forge to ask."""
    from syncd.proposals.merge_requests import fetch_request_state  # Slow to import.

    try:
        answer = fetch_request_state(checkout, state["branch"])
    except SyncdError as error:
        if error.code != Code.NO_FORGE:
            checkout.warn(f"answered from git, as the forge cannot be asked: {error}")
        return False
    state["request"] = answer["request"]
    state["url"] = answer["url"]
    if state["state"] == "merged" and answer["state"] not in ("open", "merged"):
        return True  # A branch that was merged by hand may have no request, or a closed one.
    state["source"] = "forge"
    if answer["state"] != "none":
        state["state"] = answer["state"]
    elif state["state"] == "open":
        state["state"] = "pushed"
    return True


def list_uncommitted_copies(checkout: Checkout, proposal: Proposal) -> list[str]:
    """List the proposal's files that also lie uncommitted in the work tree."""
    top = checkout.location.top
    on_disk = [file for file in proposal.blobs if os.path.isfile(os.path.join(top, file))]
    return list_uncommitted(checkout.location, on_disk) if on_disk else []


def _select_proposals(checkout: Checkout, branch: str | None) -> list[Proposal]:
    known = find_proposals(checkout.store)
    return known if branch is None else [require_proposal(known, branch)]


def _fetch(checkout: Checkout, bases: set[str]) -> None:
    from syncd.proposals.publish import Publisher  # Slow to import.

    if not remotes.choose_request_remote(checkout.store):
        return
    try:
        publisher = Publisher(checkout)
        publisher.fetch_proposals()
        for base in sorted(bases):
            publisher.fetch_base(base)
    except SyncdError as error:
        checkout.warn(f"git's answer is as of the last fetch: {error.message}")
