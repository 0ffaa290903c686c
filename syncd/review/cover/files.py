"""Finds the walks and waivers that cover one file of a branch."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby

from syncd.core.definitions.require import Rule
from syncd.review.cover.history import BaseHistory
from syncd.review.cover.match import Piece, match_edit, match_undoing
from syncd.review.cover.sources import Sources
from syncd.review.cover.walks import RecordedWalk
from syncd.storage.git.branches import Branch
from syncd.storage.git.diffs import find_commit_before
from syncd.storage.git.history import read_author_times
from syncd.storage.git.versions import Edit, Versions


class FileMatcher:
    """Matches the `edits` of a branch with recorded changes, under the rules that it is given."""

    def __init__(
        self,
        branch: Branch,
        edits: Mapping[str, Edit],
        versions: Versions,
        sources: Sources,
        find_weakness: Callable[[RecordedWalk], str | None],
    ) -> None:
        self.edits = edits
        self.sources = sources
        self.history = BaseHistory(versions, branch.merge_base)
        self.barred: dict[str, str] = {}  # Why each of these follow-ups breaks its rule.
        self._branch = branch
        self._versions = versions
        self._find_weakness = cache(find_weakness)
        self._find_own_fault = cache(RecordedWalk.find_fault)
        self._list_disowned_files = cache(self._find_disowned_files)

    def match(self, file: str, rules: Sequence[Rule]) -> list[Piece] | None:
        """Return the pieces that cover a changed file, if some do."""
        chosen = self._match_names([file], self.edits[file], rules)
        if chosen:
            return chosen
        former_names = self._list_former_names(file)
        if former_names:
            chosen = self._match_names([file, *former_names], self.edits[file], rules)
        return chosen or self._match_rename(file, rules)

    def match_undoing(self, walk: RecordedWalk, file: str, rules: Sequence[Rule]) -> list[Piece]:
        """Return the pieces that account for a walk's change which the branch does not have."""
        pieces = self.sources.list_pieces([file])
        for piece in pieces:
            waiver = self.sources.find_waiver(piece.source)
            if waiver and walk.id in waiver.walks and piece.change.is_empty:
                return [piece]
        usable = [piece for piece in pieces if self._is_usable(piece, [file], rules)]
        return match_undoing(Piece(walk.id, walk.work.changes[file]), usable) or []

    def find_fault(self, walk: RecordedWalk, rules: Sequence[Rule]) -> str | None:
        """Return why a walk does not count under any of these rules, or None if it counts."""
        if not any(rule.names_path(walk.path) for rule in rules):
            paths = " or ".join(rule.describe_paths() for rule in rules)
            return f"`require` asks for {paths}"
        return (
            self._find_own_fault(walk)
            or self._find_weakness(walk)
            or self._find_weak_pass(walk)
            or self.barred.get(walk.id)
        )

    def list_disowned_files(self, walk: RecordedWalk, rules: Sequence[Rule]) -> set[str]:
        """Return the files whose change a walk inherits from one that could not count."""
        paths = frozenset([walk.path, *(path for rule in rules for path in rule.paths)])
        return self._list_disowned_files(walk, paths)

    def has_landed(self, piece: Piece, file: str) -> bool:
        """Return whether a change is in the base already, as when a branch's name is used again."""
        return self.history.has_received(self.sources.find_since(piece.source), file, piece.change)

    def _find_disowned_files(self, walk: RecordedWalk, paths: frozenset[str]) -> set[str]:
        files: set[str] = set()
        for earlier in reversed(walk.restarted):
            files -= earlier.list_undone_files()
            if earlier.path not in paths or self._find_weakness(earlier):
                files |= earlier.list_own_files()
        return files - walk.list_undone_files()

    def _find_weak_pass(self, walk: RecordedWalk) -> str | None:
        for earlier in walk.restarted:
            if walk.list_evaluations().isdisjoint(earlier.list_evaluations()):
                continue
            weakness = self._find_weakness(earlier)
            if weakness:
                return f"it keeps a pass from a walk that cannot count: {weakness}"
        return None

    def _match_names(
        self, names: Sequence[str], edit: Edit, rules: Sequence[Rule]
    ) -> list[Piece] | None:
        """Match with full walks alone, else with follow-ups too, else with waivers too."""
        pieces = self.sources.list_pieces(names)
        paths = {path for rule in rules for path in rule.paths}
        walks = [self.sources.find_walk(piece.source) for piece in pieces]
        by_walks = [piece for piece, walk in zip(pieces, walks, strict=True) if walk]
        full_walks = {walk.id for walk in walks if walk and walk.path in paths}
        by_full_walks = [piece for piece in pieces if piece.source in full_walks]
        for offered, _ in groupby([by_full_walks, by_walks, pieces]):  # Equal lists are tried once.
            chosen = self._match_usable(names, edit, rules, offered)
            if chosen:
                return chosen
        return None

    def _match_usable(
        self, names: Sequence[str], edit: Edit, rules: Sequence[Rule], pieces: Sequence[Piece]
    ) -> list[Piece] | None:
        # To tell whether a piece may be used is slow, so only those that fit are asked.
        while True:
            chosen = match_edit(self._versions, edit, pieces)
            unusable = [piece for piece in chosen or () if not self._is_usable(piece, names, rules)]
            if not unusable:
                return chosen
            pieces = [piece for piece in pieces if piece not in unusable]

    def _match_rename(self, file: str, rules: Sequence[Rule]) -> list[Piece] | None:
        """Match both names together, since the base may have edited a file that a walk renamed."""
        old_name = self._renames.get(file) if self.edits[file].before is None else None
        if old_name is None or old_name not in self.edits:
            return None
        edit = Edit(self.edits[old_name].before, self.edits[file].after)
        chosen = self._match_names([file, old_name], edit, rules) or []
        has_renamed = any(file in self.sources.list_changes(piece.source) for piece in chosen)
        return chosen if has_renamed else None

    def _is_usable(self, piece: Piece, names: Sequence[str], rules: Sequence[Rule]) -> bool:
        if any(self.has_landed(piece, name) for name in names):
            return False
        walk = self.sources.find_walk(piece.source)
        if walk is None:
            return not piece.change.is_empty
        if self.find_fault(walk, rules):
            return False
        return self.list_disowned_files(walk, rules).isdisjoint(names)

    def _list_former_names(self, file: str) -> list[str]:
        """List the names that the base has taken from a file since the branch forked or walked."""
        bases = {walk.since for walk in self.sources.on_branch} | {(self._earliest_base,)}
        names = [name for base in bases for name in self.history.list_former_names(base, file)]
        return sorted(set(names).difference(self.edits))

    @cached_property
    def _earliest_base(self) -> str | None:
        """Where the base was when the branch's first commit was written, whatever it is on now."""
        store = self._versions.store
        times = read_author_times(store.location, self._branch.merge_base, self._branch.head)
        return find_commit_before(store, self._branch.merge_base, min(times)) if times else None

    @cached_property
    def _renames(self) -> dict[str, str | None]:
        """The former name of each file that the branch renames."""
        edits = self._versions.diff(self._branch.merge_base, self._branch.head, renames=True)
        return {file: edit.former_name for file, edit in edits.items()}
