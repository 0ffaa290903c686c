"""What a walk did to the work tree, and a person's waiver of what no walk did.

They hold the names of files, their ids and fingerprints, and none of their content.
"""

from typing import Self

from syncd.storage.records.record import Record
from syncd.storage.records.stored import Stored

# Python reads a byte of a file's name that is not UTF-8 as half a surrogate pair, which JSON must
# not hold. A record has a character for private use in its place.
_ESCAPES = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_UNESCAPES = {escape: original for original, escape in _ESCAPES.items()}


class FileChange(Stored):
    """All that a walk has done to one file so far."""

    before: str | None  # MODE:ID without the walk's work, or None if the walk made the file.
    after: str | None
    fingerprint: str  # Of the edit.
    lines: int | None  # Added and removed. None if the file is not text.
    # The walk resolved a conflict in it, so the edit is not just that from `before` to `after`.
    merged: bool = False
    # The walk made it, git does not track it, and no report names it. So it may be litter.
    loose: bool = False

    @property
    def is_empty(self) -> bool:
        return self.delta == 0 and (self.merged or self.before == self.after)

    @property
    def delta(self) -> int:
        return int(self.fingerprint, 16)


class PassedGate(Stored):
    """A gate that an unfinished walk passed, and that the walk which restarts it need not."""

    step: str
    evaluation: str
    state: str  # A hash of the report that it passed with.


class Work(Stored):
    """What a look at the work tree found, since the walk's last look."""

    changes: dict[str, FileChange] = {}  # noqa: RUF012  # It is never changed.
    # Files that changed outside the step's scope, and are no part of the walk's work.
    strays: tuple[str, ...] = ()
    # The blob of each script that the step's gate ran.
    scripts: dict[str, str] | None = None
    # For a start: the default branch's tip, the unfinished walk that it restarts, and its passes.
    base: str | None = None
    restarts: str | None = None
    passes: tuple[PassedGate, ...] = ()

    def followed_by(self, later: Self) -> Self:
        """Return the work of both looks together."""
        changes = self.changes | later.changes
        strays = [file for file in self.strays if file not in later.changes]
        return self.replace(
            changes={file: change for file, change in changes.items() if not change.is_empty},
            strays=tuple(dict.fromkeys([*strays, *later.strays])),
        )

    def escape_names(self) -> Self:
        """Return it as a record holds it."""
        return self._translate_names(_ESCAPES)

    def unescape_names(self) -> Self:
        return self._translate_names(_UNESCAPES)

    def _translate_names(self, table: dict[int, int]) -> Self:
        return self.replace(
            changes={file.translate(table): change for file, change in self.changes.items()},
            strays=tuple(file.translate(table) for file in self.strays),
        )


class WaiverRecord(Record):
    """A person let these changes go without a walk."""

    reason: str
    work: Work
    walks: list[str]  # An empty change in `work` excuses the absence of what these did to a file.


def escape_name(file: str) -> str:
    return file.translate(_ESCAPES)
