"""Tells the walks whose work a branch has from those that were discarded or merged already."""

from functools import cache, cached_property

from syncd.core.definitions.litter import is_by_product
from syncd.review.cover.history import BaseHistory
from syncd.review.cover.match import match_edit
from syncd.review.cover.sources import Sources
from syncd.review.cover.walks import RecordedWalk
from syncd.storage.git.branches import Branch
from syncd.storage.git.versions import Edit, Versions
from syncd.storage.records.work import FileChange


class BranchChanges:
    """What a branch changes, and which walks made that. It needs no `require`."""

    def __init__(self, branch: Branch, versions: Versions, sources: Sources) -> None:
        self._branch = branch
        self._versions = versions
        self._sources = sources
        self._history = BaseHistory(versions, branch.merge_base)
        self._list_makers = cache(self._match_file)

    @cached_property
    def edits(self) -> dict[str, Edit]:
        return self._versions.diff(self._branch.merge_base, self._branch.head)

    def has_work_of(self, walk: RecordedWalk) -> bool:
        changes = {
            file: change
            for file, change in walk.work.changes.items()
            if not (change.is_empty or is_by_product(file))
        }
        if not changes:
            return True  # It only judged the branch, so there was nothing to discard.
        files = [
            file
            for file, change in changes.items()
            if (file in self.edits or not change.loose)
            and not self._has_landed(walk.id, file, change)
        ]
        if any(walk.id in self._list_makers(file) for file in files):
            return True
        return bool(files) and all(self._may_build_on(walk, file) for file in files)

    def _may_build_on(self, walk: RecordedWalk, file: str) -> bool:
        """Return whether the branch's file could be the walk's, with edits by hand besides."""
        if file not in self.edits or self._list_makers(file):
            return False
        before = walk.work.changes[file].before
        redone = [other.work.changes.get(file) for other in self._list_later_walks(walk)]
        return not any(change and change.before == before for change in redone)

    def _list_later_walks(self, walk: RecordedWalk) -> list[RecordedWalk]:
        return [other for other in self._sources.on_branch if other.id > walk.id]

    def _match_file(self, file: str) -> list[str]:
        """List the walks whose changes add up to the branch's, if any do."""
        if file not in self.edits:
            return []
        pieces = [
            piece
            for piece in self._sources.list_pieces([file])
            if self._sources.find_walk(piece.source)
            and not self._has_landed(piece.source, file, piece.change)
        ]
        chosen = match_edit(self._versions, self.edits[file], pieces)
        return [piece.source for piece in chosen or ()]

    def _has_landed(self, walk: str, file: str, change: FileChange) -> bool:
        return self._history.has_received(self._sources.find_since(walk), file, change)
