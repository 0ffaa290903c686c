"""What the `library` commands return."""

from typing import Literal, TypedDict

from syncd.base.replies.core import Diagnostic
from syncd.base.replies.evals import Approval
from syncd.base.replies.reviews import Change, Weakening


class Library(TypedDict):
    """A pinned library. `latest` is where its `rev` is now, and `reason` why that is unknown.

    A `fixed` one is pinned to a commit by its id. `edited` files differ from what was copied.
    """

    name: str
    url: str
    rev: str | None
    commit: str
    status: Literal["current", "behind", "fixed", "unknown"]
    latest: str | None
    reason: str | None
    edited: list[str]


class CopiedLibrary(TypedDict):
    """A library that was fetched. `previous` is the commit that it was pinned to before.

    `left_out` says what it has that does not come with it. `saved_edits` is the folder that has
    the edited files which a restore replaced.
    """

    name: str
    url: str
    rev: str | None
    commit: str
    previous: str | None
    changed: bool
    files: int
    definitions: dict[str, int]
    left_out: list[str]
    saved_edits: str | None


class LibraryUpdate(TypedDict):
    """What adding or updating libraries does to the work tree's definitions.

    `broken_paths` are the repository's own that no longer prove, and `diagnostics` say why.
    `stale` suites have to run again, and `approvals` are new commands that nobody has approved.
    """

    libraries: list[CopiedLibrary]
    changes: list[Change]
    weakened: list[Weakening]
    broken_paths: list[str]
    diagnostics: list[Diagnostic]
    stale: list[str]
    approvals: list[Approval]
    written: bool


class RemovedLibrary(TypedDict):
    name: str
    commit: str
