"""How proposals stand, and the user directives that wait in them."""

import os

from syncd.base.codes import Code
from syncd.base.errors import Refusal, SyncdError
from syncd.base.replies.proposals import ProposalState
from syncd.base.wording import did_you_mean
from syncd.core.definitions.paths.model import Document
from syncd.repo.check import catalog_of
from syncd.repo.checkout import Checkout
from syncd.storage.git import remotes, sources
from syncd.storage.git.proposal_branches import PREFIX, Proposal, all_proposals


def proposals(checkout: Checkout, branch: str | None = None) -> list[ProposalState]:
    """Each proposal, or the one named. The forge is asked where it can be, and git otherwise."""
    if found := _chosen(checkout, branch):
        _fetch(checkout, {one.base for one in found})
    states, can_ask = [], True
    for proposal in _chosen(checkout, branch):
        states.append(state := state_in_git(checkout, proposal))
        can_ask = can_ask and ask_the_forge(checkout, state)
    return states


def proposed_directives(checkout: Checkout) -> dict[str, tuple[str, Document]]:
    """The user directives that an unmerged proposal adds, each with its branch. Only git is asked."""
    found: dict[str, tuple[str, Document]] = {}
    for proposal in all_proposals(checkout.store):
        if not proposal.blobs or proposal.is_merged:
            continue
        before, after = (
            catalog_of(checkout, sources.Committed(checkout.store, commit))
            for commit in (proposal.fork, proposal.tip)
        )
        for name, entry in after.names["directive"].items():
            if name not in before.names["directive"] and not entry.left_out:
                document = after.document(entry)
                if entry.is_user or "trigger" in document:
                    found.setdefault(name, (proposal.branch, document))
    return found


def named(known: list[Proposal], typed: str) -> Proposal:
    branch = PREFIX + typed.removeprefix("refs/heads/").removeprefix(PREFIX)
    for proposal in known:
        if proposal.branch == branch:
            return proposal
    slugs = [one.branch.removeprefix(PREFIX) for one in known]
    hint = did_you_mean(branch.removeprefix(PREFIX), slugs, "`syncd propose --status` lists them")
    raise Refusal(Code.NOT_FOUND, f"there is no proposal {branch}", hint)


def state_in_git(checkout: Checkout, proposal: Proposal) -> ProposalState:
    return {
        "branch": proposal.branch,
        "commit": proposal.tip,
        "base": proposal.base,
        "title": proposal.title,
        "files": list(proposal.blobs),
        "state": "merged" if proposal.is_merged else "open" if proposal.pushed else "local",
        "source": "git",
        "request": None,
        "url": None,
        "copies": copies_of(checkout, proposal),
    }


def ask_the_forge(checkout: Checkout, state: ProposalState) -> bool:
    """Corrects what git said. False if there is no forge to ask."""
    from syncd.proposals.merge_requests import request_state

    try:
        answer = request_state(checkout, state["branch"])
    except SyncdError as error:
        if error.code != Code.NO_FORGE:
            checkout.warn(f"answered from git, as the forge cannot be asked: {error}")
        return False
    state["request"], state["url"] = answer["request"], answer["url"]
    # A branch that was merged by hand may have no request, or a closed one.
    if state["state"] != "merged" or answer["state"] in ("open", "merged"):
        state["source"] = "forge"
        if answer["state"] != "none":
            state["state"] = answer["state"]
        elif state["state"] == "open":
            state["state"] = "pushed"
    return True


def copies_of(checkout: Checkout, proposal: Proposal) -> list[str]:
    on_disk = [
        file for file in proposal.blobs if os.path.isfile(os.path.join(checkout.location.top, file))
    ]
    return sources.uncommitted(checkout.location, on_disk) if on_disk else []


def _chosen(checkout: Checkout, branch: str | None) -> list[Proposal]:
    known = all_proposals(checkout.store)
    return known if branch is None else [named(known, branch)]


def _fetch(checkout: Checkout, bases: set[str]) -> None:
    from syncd.proposals.publish import Publisher

    if remotes.for_requests(checkout.store):
        try:
            publisher = Publisher(checkout)
            publisher.fetch_proposals()
            for base in sorted(bases):
                publisher.fetch_base(base)
        except SyncdError as error:
            checkout.warn(f"git's answer is as of the last fetch: {error.message}")
