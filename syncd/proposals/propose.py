"""Validate some definition files, and commit them on a branch of their own."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option, Run
from syncd.base.locks import take_turn
from syncd.base.replies.proposals import Proposed
from syncd.base.wording import counted, some
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.render.changes import change_title
from syncd.proposals.branches import choose_branch_name, find_same_proposal, parse_branch_name
from syncd.proposals.changes import require_no_overwrite, select_own_changes
from syncd.proposals.files import Files, require_no_link, store_files
from syncd.proposals.publish import Publisher
from syncd.proposals.status import list_uncommitted_copies
from syncd.proposals.validate import Validated, read_catalog, validate_files
from syncd.repo.checkout import Checkout
from syncd.storage.git import program
from syncd.storage.git.commit import commit_as_user, move_branch
from syncd.storage.git.proposal_base import Base, resolve_base, resolve_branch
from syncd.storage.git.proposal_branches import TRAILER, Proposal, find_blobs, find_proposals
from syncd.storage.git.store import Store
from syncd.storage.git.trees import Blobs

Action = Literal["created", "updated", "unchanged"]


def propose(
    checkout: Checkout,
    files: Files,
    message: str,
    *,
    push: bool = False,
    branch: str | None = None,
    base: str | None = None,
) -> Proposed:
    """Validate definitions, and commit them on a branch of their own.

    `files` are names from the top of the worktree, or a map from name to text, in which None
    removes a file. They may be YAML, or the skills, Markdown and cases that definitions name.
    `push` also opens the merge request.
    """
    write_blobs = partial(store_files, checkout, files)
    return propose_blobs(checkout, write_blobs, message, push=push, branch=branch, base=base)


def propose_blobs(
    checkout: Checkout,
    write_blobs: Callable[[Catalog, str], Blobs],
    message: str,
    *,
    push: bool,
    branch: str | None = None,
    base: str | None = None,
) -> Proposed:
    """Propose the blobs that `write_blobs` returns, given the base's catalog and commit."""
    store = checkout.store
    message = _clean_message(message)
    title, _, note = message.partition("\n")
    if branch is not None:
        branch = parse_branch_name(store, branch)

    with take_turn(checkout.location.clone_path("propose.lock"), "proposal"):
        publisher = Publisher(checkout) if push else None
        if publisher:
            publisher.fetch_proposals()
            _fetch_base(store, publisher, branch, base)

        known = find_proposals(store)
        existing = next((proposal for proposal in known if proposal.branch == branch), None)
        start = _choose_start(store, existing, base)
        before = _read_base_catalog(checkout, start)
        blobs = write_blobs(before, start.commit)
        changes = select_own_changes(store, start, blobs, existing)
        if branch is None and changes:
            existing = find_same_proposal(known, start.branch, changes, title)
        revisions, warnings = _validate(checkout, before, start, existing, changes)

        action: Action
        if existing:
            proposal = _update(store, existing, start, changes, message)
            action = "unchanged" if proposal is existing else "updated"
        else:
            branch = branch or _name_new_branch(checkout, title, changes, known)
            proposal = _create(checkout, branch, start, changes, message)
            action = "created"

        remote = publisher.push(proposal) if publisher else None
        request = publisher.open_request(proposal, revisions, note) if publisher else None

    return Proposed(
        branch=proposal.branch,
        commit=proposal.tip,
        base=proposal.base,
        action=action,
        files=list(proposal.blobs),
        changes=[change_title(change) for change in revisions.changes],
        diagnostics=warnings,
        remote=remote,
        request=request,
        copies=list_uncommitted_copies(checkout, proposal),
    )


def _clean_message(message: str) -> str:
    if not message.strip() or "\0" in message:
        hint = "say in a line what the change is for"
        raise UsageError(Code.USAGE, "the message is empty, or is not text", hint)
    return message.strip()


def _fetch_base(store: Store, publisher: Publisher, branch: str | None, base: str | None) -> None:
    """Fetch the base that the user named, or else the proposal's own, or else the default."""
    bases = [proposal.base for proposal in find_proposals(store) if proposal.branch == branch]
    if base and publisher.fetch_base(base):
        return
    publisher.fetch_base(bases[0] if bases else resolve_branch(store, base))


def _choose_start(store: Store, existing: Proposal | None, base: str | None) -> Base:
    """Choose the branch that the proposal is for, and the commit to validate it against."""
    if existing is None:
        return resolve_base(store, base)
    if existing.is_merged:
        hint = Hint("leave out ", Option("branch"), ", or name a new one")
        raise Refusal(Code.ALREADY_MERGED, f"{existing.branch} has been merged", hint)
    start = resolve_base(store, existing.base)
    if base is not None and resolve_branch(store, base) != start.branch:
        hint = Hint("leave out ", Option("base"), ", or name a new branch")
        raise UsageError(Code.USAGE, f"{existing.branch} is for {start.branch}", hint)
    if existing.fork and not store.contains(start.commit, existing.fork):
        return Base(start.branch, existing.fork)  # It began ahead of this clone's copy of the base.
    return start


def _read_base_catalog(checkout: Checkout, start: Base) -> Catalog:
    catalog = read_catalog(checkout, start.commit)
    if not catalog.is_configured:
        hint = Hint(Run("init"), f", then commit {CONFIG_FILE} and push it")
        raise Refusal(Code.NOT_INITIALISED, f"{start.branch} has no {CONFIG_FILE}", hint)
    return catalog


def _validate(
    checkout: Checkout, before: Catalog, start: Base, existing: Proposal | None, changes: Blobs
) -> Validated:
    """Validate the proposal as a whole: what it has already, with these changes."""
    blobs = {**existing.blobs, **changes} if existing else changes
    if find_blobs(checkout.store, start.commit, blobs) == blobs:
        hint = "edit a definition first; a folder stands only for its uncommitted files"
        raise Refusal(Code.NOTHING_TO_PROPOSE, f"this changes nothing on {start.branch}", hint)
    return validate_files(checkout, before, start.commit, blobs)


def _name_new_branch(checkout: Checkout, title: str, changes: Blobs, known: list[Proposal]) -> str:
    for other in known:
        shared = sorted(other.blobs.keys() & changes.keys())
        if shared and not other.is_merged:
            overlap = f"{other.branch} also changes {some(shared, 3)}"
            checkout.warn(Hint(overlap, "; to add to a proposal, name it with ", Option("branch")))
    return choose_branch_name(title, changes, taken=[other.branch for other in known])


def _create(checkout: Checkout, branch: str, start: Base, changes: Blobs, message: str) -> Proposal:
    _warn_of_commits_left_out(checkout, start)
    store = checkout.store
    commit = commit_as_user(store, start.commit, changes, _add_trailer(message, start))
    move_branch(store, branch, commit, None)
    return Proposal(store, branch, commit, None)


def _update(
    store: Store, existing: Proposal, start: Base, changes: Blobs, message: str
) -> Proposal:
    """Add a commit to a proposal, so that no push needs force. With no change, return it as is."""
    require_no_overwrite(store, existing, changes)
    if find_blobs(store, existing.tip, changes) == changes:
        return existing
    for file in changes:
        require_no_link(store, existing.tip, file)
    fork = Base(start.branch, existing.fork or start.commit)
    commit = commit_as_user(store, existing.tip, changes, _add_trailer(message, fork))
    move_branch(store, existing.branch, commit, existing.local)
    return Proposal(store, existing.branch, commit, None)


def _add_trailer(message: str, fork: Base) -> str:
    return f"{message}\n\n{TRAILER}: {fork.branch} {fork.commit}\n"


def _warn_of_commits_left_out(checkout: Checkout, start: Base) -> None:
    count = program.answer(checkout.location, "rev-list", "--count", f"{start.commit}..HEAD", "--")
    ahead = int(count or 0)
    if ahead:
        checkout.warn(
            f"the proposal starts from {start.branch} at {start.commit[:10]}, "
            f"without the {counted(ahead, 'commit')} that HEAD adds"
        )
