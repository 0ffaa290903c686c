"""The walks and waivers that may cover a branch's files."""

from collections.abc import Sequence
from functools import cache

from syncd.review.cover.history import Since
from syncd.review.cover.match import Piece, join_changes
from syncd.review.cover.walks import RecordedWalk
from syncd.storage.git.branches import Branch
from syncd.storage.index.records.by_branch import BranchRecords
from syncd.storage.index.records.queries import Records
from syncd.storage.records.work import FileChange, WaiverRecord

# Besides the branch's own, this many of the latest that changed a file are looked at.
_MOST_FROM_ELSEWHERE = 100


class Sources:
    """Finds walks and waivers by the files that they changed, whatever branch they were made on.

    A walk may begin before its branch exists, or on a branch that this one is stacked on.
    """

    def __init__(self, branch: Branch, own: Records, fork: Records | None) -> None:
        self._own = own
        self._index = fork or own
        self.find_walk = cache(self._load_walk)
        self.find_waiver = cache(self._load_waiver)
        recorded = BranchRecords(self._index.database, branch)
        self.on_branch = list(filter(None, map(self.find_walk, recorded.list_walk_ids())))

    def list_pieces(self, names: Sequence[str]) -> list[Piece]:
        """List the changes to a file that has had these names: the branch's, then the latest."""
        on_branch = {walk.id for walk in self.on_branch}
        sources = set(on_branch)
        for name in names:
            sources.update(self._index.list_changers(name, _MOST_FROM_ELSEWHERE))
        pieces = []
        for source in sorted(sources, key=lambda id: (id in on_branch, id), reverse=True):
            changes = self.list_changes(source)
            named = [changes[name] for name in names if name in changes]
            if named:
                pieces.append(Piece(source, named[0] if len(named) == 1 else join_changes(named)))
        return pieces

    def list_changes(self, source: str) -> dict[str, FileChange]:
        found = self.find_walk(source) or self.find_waiver(source)
        return found.work.changes if found else {}

    def find_since(self, source: str) -> Since:
        """Return the commits that a walk began with, or that a waiver was made against."""
        walk = self.find_walk(source)
        if walk:
            return walk.since
        waiver = self.find_waiver(source)
        return (waiver.work.base,) if waiver else ()

    def _load_walk(self, source: str) -> RecordedWalk | None:
        records = self._index.list_walk(source)
        return RecordedWalk(self._index, records) if records else None

    def _load_waiver(self, source: str) -> WaiverRecord | None:
        # Anyone may open a fork, so only this repository's own records can waive.
        waiver = self._own.find_waiver(source)
        return waiver.replace(work=waiver.work.unescape_names()) if waiver else None
