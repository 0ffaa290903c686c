"""Name a proposal's branch, and find the proposal that a name or a change belongs to."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint, Option
from syncd.base.wording import did_you_mean, numbered, some
from syncd.storage.git import program
from syncd.storage.git.proposal_branches import PREFIX, Proposal
from syncd.storage.git.store import Store
from syncd.storage.git.trees import Blobs

_LONGEST_SLUG = 48
_LONGEST_BRANCH_BYTES = 200


def parse_branch_name(store: Store, typed: str) -> str:
    """Return the full name of the branch that a user typed. Refuse one that git would not take."""
    branch = _add_prefix(typed)
    is_plain = typed.isprintable() and len(branch.encode()) <= _LONGEST_BRANCH_BYTES
    ref = f"refs/heads/{branch}"
    if not is_plain or program.answer(store.location, "check-ref-format", ref) is None:
        hint = "use a few letters, digits and -"
        raise UsageError(Code.USAGE, f"{typed[:60]!r} cannot name a branch", hint)
    return branch


def choose_branch_name(title: str, files: Collection[str], taken: Collection[str]) -> str:
    """Make up a free name from a proposal's title, or else from its first file."""
    slug = _slugify(title) or _slugify(PurePosixPath(min(files)).stem) or "change"

    def is_free(name: str) -> bool:
        # git cannot have a branch whose name is the folder of another.
        return not any(other == name or other.startswith(f"{name}/") for other in taken)

    return next(filter(is_free, numbered(PREFIX + slug, "{}-{}")))


def require_proposal(known: Sequence[Proposal], typed: str) -> Proposal:
    branch = _add_prefix(typed)
    for proposal in known:
        if proposal.branch == branch:
            return proposal
    slugs = [proposal.branch.removeprefix(PREFIX) for proposal in known]
    listing = Hint(Call("propose", status=True), " lists them")
    hint = did_you_mean(branch.removeprefix(PREFIX), slugs, listing)
    raise Refusal(Code.NOT_FOUND, f"there is no proposal {branch}", hint)


def find_same_proposal(
    known: Sequence[Proposal], base: str, changes: Blobs, title: str
) -> Proposal | None:
    """Find the unmerged proposal for the branch `base` that these changes repeat or update.

    That is one with exactly this content. Failing that, it is one of this clone's that has exactly
    these files, or some of them and this title.
    """
    overlapping = [
        proposal
        for proposal in known
        if proposal.blobs.keys() & changes.keys()
        and proposal.base == base
        and not proposal.is_merged
    ]
    for proposal in overlapping:
        if proposal.blobs == changes:
            return proposal
    own = [
        proposal
        for proposal in overlapping
        if proposal.local and (proposal.blobs.keys() == changes.keys() or proposal.title == title)
    ]
    if len(own) > 1:
        branches = some([proposal.branch for proposal in own])
        message = f"these files are in several proposals: {branches}"
        raise Refusal(Code.SEVERAL_PROPOSALS, message, Hint("name one with ", Option("branch")))
    return own[0] if own else None


def _add_prefix(typed: str) -> str:
    return PREFIX + typed.removeprefix("refs/heads/").removeprefix(PREFIX)


def _slugify(words: str) -> str:
    plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:_LONGEST_SLUG].rstrip("-")
