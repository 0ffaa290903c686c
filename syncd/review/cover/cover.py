"""Decides which of a branch's files need a walk, and how each of them stands."""

from collections.abc import Mapping, Sequence

from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.require import Rule
from syncd.repo.checkout import Checkout
from syncd.review.cover.definitions import BaseDefinitions
from syncd.review.cover.files import FileMatcher
from syncd.review.cover.follow_ups import find_barred_follow_ups, follows_full_walk
from syncd.review.cover.match import Piece
from syncd.review.cover.reasons import explain_missing, explain_uncovered, find_nearest_walk
from syncd.review.cover.rules import load_rules
from syncd.review.cover.sources import Sources
from syncd.review.cover.walks import RecordedWalk
from syncd.storage.git.branches import Branch
from syncd.storage.git.versions import Edit, Versions
from syncd.storage.git.work_tree import WorkTree
from syncd.storage.index.records.queries import Records
from syncd.storage.records.work import WaiverRecord


class Cover:
    """How a branch stands with the rules. Making one works that out."""

    def __init__(self, matcher: FileMatcher, rules: Sequence[Rule], litter: set[str]) -> None:
        self.unwalked: dict[str, str] = {}  # Why each of these files is not covered.
        self.waived: dict[str, WaiverRecord] = {}
        self.walks: dict[RecordedWalk, set[str]] = {}  # The files that each covers.
        self.matcher = matcher
        self.rules = rules
        self._litter = litter
        self._last_sources: dict[str, str] = {}  # The latest walk or waiver in each file's cover.
        self._cover_required_files()
        self._cover_other_files()

    def _cover_required_files(self) -> None:
        for rule in self.rules:
            for file in self.matcher.edits:
                if rule.files.allows(file) and file not in self._litter:
                    self._cover_file(file, [rule])

    def _cover_other_files(self) -> None:
        """Hold the branch to all else that the covering walks did, such as to write a test."""
        seen: set[RecordedWalk] = set()
        while self.walks.keys() - seen:  # To cover one walk's file may take another walk.
            walk = min(self.walks.keys() - seen, key=lambda walk: walk.id)
            seen.add(walk)
            new_names = self._find_new_names(walk)
            own = walk.work.changes.keys() - self.matcher.list_disowned_files(walk, self.rules)
            for name in [*own, *walk.work.strays]:
                file = new_names.get(name, name)
                if file not in self.matcher.edits:
                    self._account_for_absence(file, walk)
                    continue
                if self._needs_cover(file, walk):
                    self._cover_file(file, self.rules)
                self._require_latest(file, walk)

    def _needs_cover(self, file: str, walk: RecordedWalk) -> bool:
        """Return whether a file of the walk's is in the branch, and no rule has dealt with it."""
        if file in self._litter:
            change = walk.work.changes.get(file)
            return change is not None and (not change.loose or file in walk.find_scoped_work(file))
        return not any(rule.files.allows(file) for rule in self.rules)

    def _cover_file(self, file: str, rules: Sequence[Rule]) -> None:
        chosen = self.matcher.match(file, rules)
        if chosen:
            self._credit(file, chosen)
        else:
            self.unwalked.setdefault(file, explain_uncovered(self.matcher, file, rules))
        if chosen is None or file in self.waived:
            # Part of the file may be a walk's work, and then the rest of that must be here too.
            walk = find_nearest_walk(self.matcher, file)
            if walk and self.matcher.find_fault(walk, rules) is None:
                self.walks.setdefault(walk, set())

    def _account_for_absence(self, file: str, walk: RecordedWalk) -> None:
        """Find what became of a walk's change to a file that the branch leaves as it was."""
        change = walk.work.changes.get(file)
        if change is None or (change.loose and self._may_be_litter(file, walk)):
            return
        has_landed = self.matcher.has_landed(Piece(walk.id, change), file)
        if has_landed or self.matcher.history.has_removed(walk.since, file):
            return
        undoing = self.matcher.match_undoing(walk, file, self.rules)
        if undoing:
            self._credit(file, undoing)
        else:
            self.unwalked.setdefault(file, explain_missing(walk, change))

    def _may_be_litter(self, file: str, walk: RecordedWalk) -> bool:
        """Return whether a loose file may be left out. All of a scoped step's work may not be."""
        if is_by_product(file):
            return True
        steps_work = walk.find_scoped_work(file)
        return not steps_work or not steps_work.isdisjoint(self.matcher.edits)

    def _require_latest(self, file: str, walk: RecordedWalk) -> None:
        """Keep an earlier walk's version of a file, such as its test, from standing in for this."""
        change = walk.work.changes.get(file)
        last_source = self._last_sources.get(file)
        if change is None or last_source is None or last_source >= walk.id:
            return
        is_there = change.after == self.matcher.edits[file].after
        if is_there or self.matcher.has_landed(Piece(walk.id, change), file):
            return
        if not self.matcher.match_undoing(walk, file, self.rules):
            self.unwalked.setdefault(file, f"{walk} changed it, but it was put back afterwards")

    def _credit(self, file: str, pieces: Sequence[Piece]) -> None:
        self._last_sources[file] = max(piece.source for piece in pieces)
        for piece in pieces:
            walk = self.matcher.sources.find_walk(piece.source)
            waiver = None if walk else self.matcher.sources.find_waiver(piece.source)
            if walk:
                self.walks.setdefault(walk, set()).add(file)
            elif waiver:
                self.waived[file] = waiver

    def _find_new_names(self, walk: RecordedWalk) -> dict[str, str]:
        """Map the names that the base has changed since a walk began to the branch's files."""
        history = self.matcher.history
        return {
            former: file
            for file in history.list_changed_files(walk.since) & self.matcher.edits.keys()
            for former in history.list_former_names(walk.since, file)
            if former not in self.matcher.edits
        }


def find_cover(
    checkout: Checkout,
    branch: Branch,
    *,
    fork: Records | None = None,
    work_tree: WorkTree | None = None,
) -> Cover | None:
    """Hold HEAD, or else `work_tree`, to the base's rules. Return None if no rule applies."""
    rules = load_rules(checkout, branch)
    if not rules:
        return None
    versions = Versions(checkout.store)
    edits = versions.diff(branch.merge_base, branch.head)
    litter: set[str] = set()
    if work_tree:
        edits = _add_uncommitted(versions, branch, edits, work_tree)
        litter = _find_litter(rules, work_tree)
    rules = [rule for rule in rules if any(map(rule.files.allows, edits.keys() - litter))]
    if not rules:
        return None

    matcher = _build_matcher(checkout, branch, versions, edits, fork)
    while True:  # Each time that a follow-up is barred, the cover is worked out without it.
        cover = Cover(matcher, rules, litter)
        barred = dict(find_barred_follow_ups(matcher, rules, cover.walks))
        if barred.keys() <= matcher.barred.keys():
            return cover
        matcher.barred |= barred


def may_follow_up(
    checkout: Checkout, branch: Branch, work_tree: WorkTree, rule: Rule, walk: str
) -> bool:
    """Return whether the branch has the full walk that a follow-up, under way, needs before it."""
    versions = Versions(checkout.store)
    committed = versions.diff(branch.merge_base, branch.head)
    edits = _add_uncommitted(versions, branch, committed, work_tree)
    matcher = _build_matcher(checkout, branch, versions, edits, fork=None)
    cover = Cover(matcher, [rule], _find_litter([rule], work_tree))
    return follows_full_walk(matcher, walk, rule, list(cover.walks))


def _build_matcher(
    checkout: Checkout,
    branch: Branch,
    versions: Versions,
    edits: Mapping[str, Edit],
    fork: Records | None,
) -> FileMatcher:
    sources = Sources(branch, checkout.records(), fork)
    definitions = BaseDefinitions(checkout, branch)
    return FileMatcher(branch, edits, versions, sources, definitions.find_weakness)


def _add_uncommitted(
    versions: Versions, branch: Branch, committed: Mapping[str, Edit], work_tree: WorkTree
) -> dict[str, Edit]:
    edits = dict(committed)
    for file, version in work_tree.files.items():
        edits[file] = Edit(versions.find(branch.merge_base, file), version)
    return {file: edit for file, edit in sorted(edits.items()) if edit.before != edit.after}


def _find_litter(rules: Sequence[Rule], work_tree: WorkTree) -> set[str]:
    """Return the untracked files that are unlikely to be committed, and so need no walk yet."""
    return {
        file
        for file in work_tree.untracked
        if is_by_product(file) or not any(rule.files.allows(file) for rule in rules)
    }
