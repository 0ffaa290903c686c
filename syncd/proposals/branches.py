"""Which branch a proposal goes on, and which of its files are the user's change."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Sequence

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import numbered, some
from syncd.storage.git import program
from syncd.storage.git.proposal_base import Base
from syncd.storage.git.proposal_branches import PREFIX, Blobs, Proposal, blobs_at
from syncd.storage.git.store import Store

_LONGEST_SLUG = 48


def full_name(store: Store, typed: str) -> str:
    branch = PREFIX + typed.removeprefix("refs/heads/").removeprefix(PREFIX)
    is_plain = typed.isprintable() and len(branch.encode()) <= 200
    if (
        not is_plain
        or program.answer(store.location, "check-ref-format", f"refs/heads/{branch}") is None
    ):
        raise UsageError(
            Code.USAGE, f"{typed[:60]!r} cannot name a branch", "use a few letters, digits and -"
        )
    return branch


def new_name(title: str, files: Collection[str], taken: Collection[str]) -> str:
    slug = _slug(title) or _slug(min(files).rpartition("/")[2].rpartition(".")[0]) or "change"
    names = numbered(PREFIX + slug, "{}-{}")
    return next(
        name for name in names if not any(f"{other}/".startswith(f"{name}/") for other in taken)
    )


def same_proposal(
    known: Sequence[Proposal], base: Base, changes: Blobs, title: str
) -> Proposal | None:
    """The unmerged one with just this content, or else this clone's with just these files, or some and this title."""
    alike = [one for one in known if one.blobs.keys() & changes.keys() and one.base == base.branch]
    alike = [one for one in alike if not one.is_merged]
    if same := [one for one in alike if one.blobs == changes]:
        return same[0]
    own = [
        one
        for one in alike
        if one.local and (one.blobs.keys() == changes.keys() or one.title == title)
    ]
    if len(own) > 1:
        message = f"these files are in several proposals: {some([one.branch for one in own])}"
        raise Refusal(Code.SEVERAL_PROPOSALS, message, "name one with --branch")
    return own[0] if own else None


def own_changes(store: Store, base: Base, blobs: Blobs, proposal: Proposal | None) -> Blobs:
    """A file is proposed whole, so one that was edited from an older version would silently undo the newer."""
    head = store.head().commit
    shared = program.answer(store.location, "merge-base", head, base.commit) if head else None
    began, at_head, at_base = (
        blobs_at(store, commit, blobs) for commit in (shared, head, base.commit)
    )
    changes = {}
    for file, blob in blobs.items():
        if proposal and file in proposal.blobs:
            changes[file] = blob
        elif blob is None and not (at_head[file] or at_base[file] or began[file]):
            raise Refusal(Code.NOT_FOUND, f"there is no file {file}", "check its name")
        elif blob not in (at_base[file], began[file]):
            if at_base[file] not in (began[file], at_head[file]):
                message = f"{file} has changed on {base.branch} since the version that you edited"
                raise Refusal(
                    Code.STALE_FILE,
                    message,
                    f"bring {base.branch} in, as with `git pull --autostash`",
                )
            changes[file] = blob
    return changes


def require_no_overwrite(store: Store, proposal: Proposal, changes: Blobs) -> None:
    """What someone else did to these files on the proposal's branch must have been seen."""
    if not proposal.local or proposal.local == proposal.tip:
        return
    ours, theirs = (blobs_at(store, commit, changes) for commit in (proposal.local, proposal.tip))
    if lost := [file for file, blob in changes.items() if theirs[file] not in (ours[file], blob)]:
        old, new = proposal.local[:12], proposal.tip[:12]
        catch_up = shlex.join(["git", "branch", "-f", proposal.branch, new])
        hint = f"copy in what `git diff {old} {new}` shows, and then run `{catch_up}`"
        raise Refusal(
            Code.STALE_FILE, f"someone else changed {some(lost)} on {proposal.branch}", hint
        )


def _slug(words: str) -> str:
    plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:_LONGEST_SLUG].rstrip("-")
