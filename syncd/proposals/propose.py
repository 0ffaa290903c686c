"""Validates some definition files, and commits them on a branch of their own."""

import re
from typing import Literal

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.locks import held
from syncd.base.replies.core import Diagnostic
from syncd.base.replies.proposals import Proposed
from syncd.base.wording import counted, some
from syncd.core.check.catalog import Catalog
from syncd.core.check.new_diagnostics import new_among
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.definitions.source import Node
from syncd.core.diff.revisions import Revisions
from syncd.proposals import branches
from syncd.proposals.files import Files, gathered, require_no_link
from syncd.proposals.publish import Publisher
from syncd.proposals.status import copies_of
from syncd.repo.check import catalog_of
from syncd.repo.checkout import Checkout
from syncd.repo.editing.transaction import told
from syncd.review.outline import change_title
from syncd.storage.git import program
from syncd.storage.git import proposal_base as bases
from syncd.storage.git.commit import commit_as_user, move_branch
from syncd.storage.git.proposal_base import Base
from syncd.storage.git.proposal_branches import TRAILER, Blobs, Proposal, all_proposals, blobs_at
from syncd.storage.git.sources import Committed, Overlay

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
    """`files` are names from the top of the worktree, or a map from name to text, in which None removes a file."""
    store, message = checkout.store, message.strip()
    if not message or "\0" in message:
        raise UsageError(
            Code.USAGE,
            "the message is empty, or is not text",
            "say in a line what the change is for",
        )
    title, _, note = message.partition("\n")
    name = None if branch is None else branches.full_name(store, branch)
    with held(checkout.location.of_clone("propose.lock"), "proposal"):
        publisher = Publisher(checkout) if push else None
        if publisher:
            publisher.fetch_proposals()
            _fetch_base(checkout, publisher, name, base)
        known = all_proposals(store)
        proposal = next((one for one in known if one.branch == name), None)
        start = _start(checkout, proposal, base)
        before = catalog_at(checkout, start.commit)
        if not before.is_configured:
            hint = f"run `syncd init`, then commit {CONFIG_FILE} and push it"
            raise Refusal(Code.NOT_INITIALISED, f"{start.branch} has no {CONFIG_FILE}", hint)
        changes = branches.own_changes(
            store, start, gathered(checkout, files, before.layout, start.commit), proposal
        )
        if name is None and changes:
            proposal = branches.same_proposal(known, start, changes, title)
        whole = {**(proposal.blobs if proposal else {}), **changes}
        if blobs_at(store, start.commit, whole) == whole:
            hint = "edit a definition first; a folder stands only for its uncommitted files"
            raise Refusal(Code.NOTHING_TO_PROPOSE, f"this changes nothing on {start.branch}", hint)
        revisions, warnings = validated(checkout, before, start.commit, whole)
        name = name or (proposal and proposal.branch) or _new_name(checkout, title, changes, known)
        action, proposal = _commit(checkout, name, proposal, start, changes, message)
        remote = publisher.push(proposal) if publisher else None
        request = publisher.request(proposal, revisions, note) if publisher else None
    return {
        "branch": proposal.branch,
        "commit": proposal.tip,
        "base": proposal.base,
        "action": action,
        "files": list(proposal.blobs),
        "changes": list(map(change_title, revisions.changes)),
        "diagnostics": warnings,
        "remote": remote,
        "request": request,
        "copies": copies_of(checkout, proposal),
    }


def catalog_at(checkout: Checkout, commit: str) -> Catalog:
    return catalog_of(checkout, Committed(checkout.store, commit))


def validated(
    checkout: Checkout, before: Catalog, commit: str, blobs: Blobs
) -> tuple[Revisions, list[Diagnostic]]:
    """What these files change at `commit`, and the warnings that they bring. A new error is refused."""
    store = checkout.store
    present = {file: blob for file, blob in blobs.items() if blob}
    source = Overlay(
        Committed(store, commit),
        blobs,
        lambda file: (
            (Node("file", present[file]), lambda: store.read(present[file]))
            if file in present
            else None
        ),
    )
    after = catalog_of(checkout, source)
    new = new_among(after.diagnostics(), before.diagnostics())
    if errors := [one for one in new if one["severity"] == "error"]:
        message = f"nothing was proposed, as this would bring {counted(len(errors), 'error')}: {told(errors[0])}"
        hint = "mend what the diagnostics show"
        if any(one["code"] == "unknown-reference" for one in errors):
            hint += "; what these files name must be proposed with them, or be in the base already and pushed"
        for one in errors:
            one["hint"] = re.sub(r"^create (\S+) and `git add` it", r"propose \1 too", one["hint"])
        raise Refusal(Code.INVALID_PROPOSAL, message, hint, diagnostics=errors)
    return Revisions(before, after), new


def _fetch_base(
    checkout: Checkout, publisher: Publisher, name: str | None, typed: str | None
) -> None:
    named = [one.base for one in all_proposals(checkout.store) if one.branch == name]
    if not (typed and publisher.fetch_base(typed)):
        publisher.fetch_base(named[0] if named else bases.branch_meant(checkout.store, typed))


def _start(checkout: Checkout, proposal: Proposal | None, typed: str | None) -> Base:
    store = checkout.store
    if proposal is None:
        return bases.base_named(store, typed)
    if proposal.is_merged:
        raise Refusal(
            Code.ALREADY_MERGED,
            f"{proposal.branch} has been merged",
            "leave out --branch, or name a new one",
        )
    start = bases.base_named(store, proposal.base)
    if typed is not None and bases.branch_meant(store, typed) != start.branch:
        raise UsageError(
            Code.USAGE,
            f"{proposal.branch} is for {start.branch}",
            "leave out --base, or name a new branch",
        )
    is_ahead = proposal.fork and not store.contains(start.commit, proposal.fork)
    return Base(start.branch, proposal.fork) if proposal.fork and is_ahead else start


def _new_name(checkout: Checkout, title: str, changes: Blobs, known: list[Proposal]) -> str:
    for one in known:
        if (shared := sorted(one.blobs.keys() & changes.keys())) and not one.is_merged:
            checkout.warn(
                f"{one.branch} also changes {some(shared, 3)}; to add to a proposal, name it with --branch"
            )
    return branches.new_name(title, changes, [one.branch for one in known])


def _commit(
    checkout: Checkout,
    name: str,
    proposal: Proposal | None,
    start: Base,
    changes: Blobs,
    message: str,
) -> tuple[Action, Proposal]:
    """An update is one more commit, so that no push ever needs force."""
    store = checkout.store
    parent, local = (proposal.tip, proposal.local) if proposal else (start.commit, None)
    if proposal:
        branches.require_no_overwrite(store, proposal, changes)
        if blobs_at(store, parent, changes) == changes:
            return "unchanged", proposal
        for file in changes:
            require_no_link(store, parent, file)
    else:
        _note_what_stays_out(checkout, start)
    fork = (proposal and proposal.fork) or start.commit
    commit = commit_as_user(
        store, parent, changes, f"{message}\n\n{TRAILER}: {start.branch} {fork}\n"
    )
    move_branch(store, name, commit, local)
    return "updated" if proposal else "created", Proposal(store, name, commit, None)


def _note_what_stays_out(checkout: Checkout, start: Base) -> None:
    if ahead := int(
        program.answer(checkout.location, "rev-list", "--count", f"{start.commit}..HEAD", "--") or 0
    ):
        where = f"{start.branch} at {start.commit[:10]}"
        checkout.warn(
            f"the proposal starts from {where}, without the {counted(ahead, 'commit')} that HEAD adds"
        )
