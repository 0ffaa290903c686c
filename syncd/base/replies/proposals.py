"""What `propose` and `proposals` return."""

from typing import Literal, TypedDict

from syncd.base.replies.core import Diagnostic
from syncd.base.replies.forges import Opened


class Proposed(TypedDict):
    """A proposal, after it was made or updated.

    `files` and `changes` are of the whole proposal. `remote` is where this call pushed it.

    `copies` are those of its files that are uncommitted in the work tree, where they will be in the
    way of a pull.
    """

    branch: str
    commit: str
    base: str
    action: Literal["created", "updated", "unchanged"]
    files: list[str]
    changes: list[str]
    diagnostics: list[Diagnostic]
    remote: str | None
    request: Opened | None
    copies: list[str]


class ProposalState(TypedDict):
    """Where a proposal stands.

    `local` is not pushed, and `pushed` has no request yet. To git alone, `pushed` and `closed` are
    `open`.
    """

    branch: str
    commit: str
    base: str
    title: str
    files: list[str]
    state: Literal["local", "pushed", "open", "merged", "closed"]
    source: Literal["forge", "git"]
    request: int | None
    url: str | None
    copies: list[str]
