"""Propose a user directive by its name, for `syncd.toolkit`."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.proposals import ProposalState
from syncd.base.wording import did_you_mean, some
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.layout import Layout
from syncd.proposals.branches import require_proposal
from syncd.proposals.propose import propose
from syncd.proposals.publish import Publisher
from syncd.proposals.status import read_state_from_git, update_state_from_forge
from syncd.proposals.validate import read_catalog, validate_files
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.storage.git import sources
from syncd.storage.git.proposal_base import resolve_base
from syncd.storage.git.proposal_branches import Proposal, find_proposals


def commit_directive(checkout: Checkout, name: str, message: str, user: str | None) -> str:
    """Propose a directive of the work tree with its helpers, and return the commit."""
    if user is not None and not (user.strip() and user.isprintable()):
        hint = "give one line of text, or None"
        raise UsageError(Code.BAD_ARGUMENT, f"{user[:60]!r} cannot name a user", hint)
    if user and message.strip():
        message = f"{message.strip()}\n\nRequested by {user}."

    catalog = load_catalog(checkout, sources.open_work_tree(checkout.store))
    files = _list_files(catalog, name)

    # Its helpers may differ from one call to the next, and it is still the same proposal.
    earlier = _find_proposals(checkout, name, catalog.layout)
    own = [proposal for proposal in earlier if proposal.local and not proposal.is_merged]
    branch = own[0].branch if len(own) == 1 else None
    return propose(checkout, files, message, branch=branch)["commit"]


def request_directive(
    checkout: Checkout, name: str, branch: str | None, commit: str | None
) -> ProposalState:
    """Push a directive's proposal and open its merge request, unless it has been merged."""
    publisher = Publisher(checkout)
    publisher.fetch_proposals()
    publisher.fetch_base(_choose_proposal(checkout, name, branch, commit).base)
    # Again, as the base that was fetched may show it to be merged.
    proposal = _choose_proposal(checkout, name, branch, commit)
    state = read_state_from_git(checkout, proposal)
    if proposal.is_merged:
        update_state_from_forge(checkout, state)
        return state

    start = resolve_base(checkout.store, proposal.base).commit
    validated = validate_files(checkout, read_catalog(checkout, start), start, proposal.blobs)
    publisher.push(proposal)
    state["state"] = "open"
    request = publisher.open_request(proposal, validated.revisions)
    if request:
        state["state"] = "open" if request["request"] else "pushed"
        state["source"] = "forge"
        state["request"] = request["request"]
        state["url"] = request["url"]
    return state


def _list_files(catalog: Catalog, name: str) -> list[str]:
    """List the files of a directive and of the helpers that it uses."""
    directives = catalog.names["directive"]
    if name not in directives:
        listing = Hint(Call("list", "directives", worktree=True), " shows what there is")
        raise Refusal(
            Code.NOT_FOUND,
            f"there is no directive `{name}` in the work tree",
            did_you_mean(name, directives, listing),
        )
    helpers = catalog.names["helper"]
    files = [directives[name].file]
    for kind, used, _ in directives[name].references:
        if kind == "helper" and used in helpers:
            files.append(helpers[used].file)
    return files


def _choose_proposal(
    checkout: Checkout, name: str, branch: str | None, commit: str | None
) -> Proposal:
    """Choose a directive's one unmerged proposal, or else its last merged one."""
    matches = _find_proposals(checkout, name, Layout(checkout.config()))
    sought = f"proposal for `{name}`"
    if branch is not None:
        wanted = require_proposal(find_proposals(checkout.store), branch)
        matches = [proposal for proposal in matches if proposal.branch == wanted.branch]
        sought += f" on {branch}"
    if commit is not None:
        tip = sources.resolve_commit(checkout.store, commit)
        matches = [proposal for proposal in matches if tip in (proposal.tip, proposal.local)]
        sought += f" that ends at {commit}"
    if not matches:
        hint = "git_commit_user_directive_change makes one, and returns the commit that it ends at"
        raise Refusal(Code.NOT_FOUND, f"there is no {sought}", hint)

    unmerged = [proposal for proposal in matches if not proposal.is_merged]
    if len(unmerged) > 1:
        branches = some([proposal.branch for proposal in unmerged])
        message = f"`{name}` is in several proposals: {branches}"
        raise Refusal(Code.SEVERAL_PROPOSALS, message, "name one as git_branch")
    return unmerged[0] if unmerged else matches[-1]


def _find_proposals(checkout: Checkout, name: str, layout: Layout) -> list[Proposal]:
    known = find_proposals(checkout.store)
    return [proposal for proposal in known if _is_for_directive(checkout, proposal, name, layout)]


def _is_for_directive(checkout: Checkout, proposal: Proposal, name: str, layout: Layout) -> bool:
    """Return whether a proposal changes the directive, or nothing but helpers that it uses."""
    changed = {(slot.kind, slot.name) for slot in map(layout.slot, proposal.blobs) if slot}
    if ("directive", name) in changed:
        return True
    if {kind for kind, _ in changed} != {"helper"}:
        return False
    entry = read_catalog(checkout, proposal.tip).names["directive"].get(name)
    return entry is not None and changed <= {(kind, used) for kind, used, _ in entry.references}
