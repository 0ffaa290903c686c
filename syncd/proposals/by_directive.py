"""Proposals by the name of a user directive, for syncd.toolkit."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.proposals import ProposalState
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.layout import Layout
from syncd.proposals.propose import catalog_at, propose, validated
from syncd.proposals.publish import Publisher
from syncd.proposals.status import ask_the_forge, named, state_in_git
from syncd.repo.check import catalog_of
from syncd.repo.checkout import Checkout
from syncd.storage.git import proposal_base as bases
from syncd.storage.git import sources
from syncd.storage.git.proposal_branches import Proposal, all_proposals


def commit_directive(checkout: Checkout, name: str, message: str, user: str | None) -> str:
    if user is not None and not (user.strip() and user.isprintable()):
        raise UsageError(
            Code.BAD_ARGUMENT, f"{user[:60]!r} cannot name a user", "give one line of text, or None"
        )
    catalog = catalog_of(checkout, sources.work_tree(checkout.store))
    entry, helpers = catalog.names["directive"].get(name), catalog.names["helper"]
    if entry is None:
        hint = did_you_mean(
            name,
            catalog.names["directive"],
            "`syncd list directives --worktree` shows what there is",
        )
        raise Refusal(Code.NOT_FOUND, f"there is no directive `{name}` in the work tree", hint)
    used = [
        helpers[helper].file
        for kind, helper, _ in entry.references
        if kind == "helper" and helper in helpers
    ]
    if user and message.strip():
        message = f"{message.strip()}\n\nRequested by {user}."
    # Its helpers may differ from one call to the next, and it is still the same proposal.
    own = [
        one.branch
        for one in _holding(checkout, name, catalog.layout)
        if one.local and not one.is_merged
    ]
    return propose(
        checkout, [entry.file, *used], message, branch=own[0] if len(own) == 1 else None
    )["commit"]


def request_directive(
    checkout: Checkout, name: str, branch: str | None, commit: str | None
) -> ProposalState:
    publisher, store = Publisher(checkout), checkout.store
    publisher.fetch_proposals()
    publisher.fetch_base(_chosen(checkout, name, branch, commit).base)
    proposal = _chosen(checkout, name, branch, commit)
    state = state_in_git(checkout, proposal)
    if proposal.is_merged:
        ask_the_forge(checkout, state)
        return state
    start = bases.base_named(store, proposal.base).commit
    revisions, _ = validated(checkout, catalog_at(checkout, start), start, proposal.blobs)
    publisher.push(proposal)
    state["state"] = "open"
    if request := publisher.request(proposal, revisions):
        state["state"], state["source"] = "open" if request["request"] else "pushed", "forge"
        state["request"], state["url"] = request["request"], request["url"]
    return state


def _chosen(checkout: Checkout, name: str, branch: str | None, commit: str | None) -> Proposal:
    found = _holding(checkout, name, Layout(checkout.config()))
    if branch is not None:
        wanted = named(all_proposals(checkout.store), branch).branch
        found = [one for one in found if one.branch == wanted]
    if commit is not None:
        tip = sources.commit_named(checkout.store, commit)
        found = [one for one in found if tip in (one.tip, one.local)]
    if not found:
        where = f" on {branch}" * (branch is not None) + f" that ends at {commit}" * (
            commit is not None
        )
        hint = "git_commit_user_directive_change makes one, and returns the commit that it ends at"
        raise Refusal(Code.NOT_FOUND, f"there is no proposal for `{name}`{where}", hint)
    waiting = [one for one in found if not one.is_merged]
    if len(waiting) > 1:
        message = f"`{name}` is in several proposals: {some([one.branch for one in waiting])}"
        raise Refusal(Code.SEVERAL_PROPOSALS, message, "name one as git_branch")
    return (waiting or found)[-1]


def _holding(checkout: Checkout, name: str, layout: Layout) -> list[Proposal]:
    """Those that change the directive, or nothing but helpers that it uses."""
    found = []
    for proposal in all_proposals(checkout.store):
        changed = {(slot.kind, slot.name) for slot in map(layout.slot, proposal.blobs) if slot}
        if ("directive", name) in changed:
            found.append(proposal)
        elif changed and all(kind == "helper" for kind, _ in changed):
            entry = catalog_at(checkout, proposal.tip).names["directive"].get(name)
            if entry and changed <= {(kind, used) for kind, used, _ in entry.references}:
                found.append(proposal)
    return found
