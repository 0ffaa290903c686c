"""The walks that were made for a contract, and the edits that none of them made."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from syncd.core.definitions.chains.model import Chain, Contract
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.scopes import Scope
from syncd.core.diff.whole_paths import WholePath, list_weakenings
from syncd.core.engine.fingerprints import add_up
from syncd.repo.checkout import Checkout
from syncd.storage.git.default_branch import USUAL_NAMES
from syncd.storage.git.incoming import list_tips
from syncd.storage.git.versions import Edit, Version, Versions
from syncd.storage.git.work_tree import WorkTree
from syncd.storage.records.chain_records import ContractRecord
from syncd.storage.records.project_record import Walk
from syncd.storage.records.work import FileChange, Work
from syncd.walks.work.baseline import Baseline, WalkSoFar, add_up_records
from syncd.walks.work.edits import OwnEdit, find_own_edits, find_version


class WalkedWork:
    """What has been walked in a claim's worktree, since the claim's first walk began."""

    def __init__(
        self, checkout: Checkout, chain: Chain, contract: Contract, claim: ContractRecord
    ) -> None:
        assert contract.path is not None
        self._checkout = checkout
        self._path = WholePath(contract.path, *chain.read_walked_path(contract.path))
        self._label = claim.label
        self._versions = Versions(checkout.store)
        records = checkout.records()
        ids = records.chains.list_walk_ids(claim.worktree, claim.walk)
        self._walks = [add_up_records(records.list_walk(walk)) for walk in ids]

    @property
    def latest(self) -> Walk | None:
        return _get_walk(self._walks[-1]) if self._walks else None

    @property
    def has_begun(self) -> bool:
        return bool(self._walks)

    @property
    def started(self) -> str:
        return self._walks[0].records[0].time

    def find_fault(self) -> str | None:
        """Return why the latest walk does not let the work be handed in, or None if it does."""
        if not self._walks:
            return "none has begun"
        return self._find_fault(self._walks[-1])

    def find_differences(self, work_tree: WorkTree) -> dict[str, Edit]:
        """Return the edits that have made `work_tree` other than the completed walks left it."""
        return self.find_unwalked_edits(work_tree) | self.find_missing_edits(work_tree)

    def find_unwalked_edits(
        self, work_tree: WorkTree, inherited: Work | None = None
    ) -> dict[str, Edit]:
        """Return how `work_tree` differs from what the walks made, less what merges brought.

        `inherited` is what a new walk takes over from one that was stopped.
        """
        changes = list(self._changes)
        if inherited:
            changes.append(inherited.changes)
        first = self._walks[0].records[0]
        start = WorkTree(first.commit, first.branch, [], {}, [])
        if start.commit and not self._versions.store.has(start.commit):
            start = start._replace(commit=work_tree.commit)  # It was amended, and then pruned.
        tips = self._list_other_tips()
        edits = find_own_edits(
            self._versions, Baseline(start, tips), Baseline(work_tree, tips), (), Scope(None)
        )
        unwalked = {}
        for file, edit in edits.items():
            made = [each[file] for each in changes if file in each]
            original = self._versions.find(start.commit, file)
            if not is_by_product(file) and not self._is_made_by(edit, made, original):
                unwalked[file] = Edit(_find_walked_version(edit, made, original), edit.after)
        return unwalked

    def find_missing_edits(self, work_tree: WorkTree) -> dict[str, Edit]:
        """Return the latest walk's changes that `work_tree` lacks, each as its own undoing."""
        walk = self._walks[-1]
        missing = {}
        for file, change in walk.work.changes.items():
            if is_by_product(file) or (change.loose and not self._is_named_by_scope(walk, file)):
                continue
            if find_version(self._versions, work_tree, file) == change.before:
                missing[file] = Edit(change.after, change.before)
        return missing

    @cached_property
    def _changes(self) -> list[dict[str, FileChange]]:
        """The changes of each walk that counts, the oldest first."""
        changes = []
        for walk in self._walks:
            if self._find_fault(walk) is None:
                foreign = set(self._list_foreign_files(walk))
                own = walk.work.changes.items()
                changes.append({file: change for file, change in own if file not in foreign})
        return changes

    def _find_fault(self, so_far: WalkSoFar) -> str | None:
        walk = _get_walk(so_far)
        if walk.path != self._path.name:
            return f"the last walk here is of {walk.path}"
        if walk.status == "stopped":
            return f"it was {walk.why}"
        if walk.status != "completed":
            return f"it is {walk.status} at {walk.step}"
        return self._find_weakness(so_far)

    def _find_weakness(self, so_far: WalkSoFar) -> str | None:
        """Say how a walk was held to less than the chain asks, or asked when it was claimed."""
        first = self._walks[0].records[0].walk
        assert first is not None
        names = {record.walk.snapshot for record in so_far.records if record.walk}
        for name in sorted(names - {first.snapshot}):
            snapshot = self._checkout.records().snapshot(name)
            if snapshot is None:
                return "its definitions are redacted or missing"
            walked = WholePath(self._path.name, snapshot.document, snapshot.directives)
            weakenings = list_weakenings(self._path, walked)
            if weakenings:
                return f"its definitions were weaker than the chain's ({weakenings[0]['text']})"
        return None

    def _list_foreign_files(self, walk: WalkSoFar) -> Iterator[str]:
        """Yield the files that a walk inherits from one of another path, or of a weaker one."""
        for earlier in reversed(self._walks):
            if _get_walk(earlier).id != walk.work.restarts:
                continue
            if _get_walk(earlier).path != self._path.name or self._find_weakness(earlier):
                yield from add_up_records(earlier.records[1:]).work.changes
            walk = earlier

    def _is_made_by(self, edit: OwnEdit, changes: Sequence[FileChange], original: Version) -> bool:
        if changes and edit.after == changes[-1].after == _follow(changes, edit, original):
            return True
        # Only after a merge can the same edit end in another version.
        has_merged = edit.has_conflict or edit.before != original
        wanted = edit.fingerprint(self._versions)
        deltas = [change.delta for change in changes]
        return has_merged and any(add_up(deltas[first:]) == wanted for first in range(len(deltas)))

    def _is_named_by_scope(self, walk: WalkSoFar, file: str) -> bool:
        """Return whether a step was meant to write this file, so that it is no litter."""
        for record in walk.records:
            if record.walk and record.step and record.work and file in record.work.changes:
                snapshot = self._checkout.records().snapshot(record.walk.snapshot)
                if snapshot and snapshot.build_scope(record.step).names(file):
                    return True
        return False

    def _list_other_tips(self) -> dict[str, str]:
        """List the branches that work may have come in from. A copy of this one is none."""
        store = self._checkout.store
        tips = list_tips(store)
        head = store.head()
        if head.commit is None:
            return tips
        # A branch that this one was only moved up to is no copy: another contract handed it in.
        if self._checkout.records().chains.was_handed_in(head.commit, apart_from=self._label):
            return tips
        level = list_tips(store, "--contains", head.commit)
        copies = [ref for ref in level if ref.rpartition("/")[2] not in USUAL_NAMES]
        return {ref: tip for ref, tip in tips.items() if ref not in copies}


def _get_walk(so_far: WalkSoFar) -> Walk:
    walk = so_far.records[-1].walk
    assert walk is not None
    return walk


def _follow(changes: Sequence[FileChange], edit: OwnEdit, original: Version) -> Version:
    """Return the last version that the changes lead to, with no other edit between them."""
    reached = [original, edit.before]
    for change in changes:
        if change.merged or change.before in reached:
            reached.append(change.after)
    return reached[-1]


def _find_walked_version(
    edit: OwnEdit, changes: Sequence[FileChange], original: Version
) -> Version:
    """Return the version to go back to, from one that the changes do not account for."""
    if changes and changes[-1].after != edit.after:
        return changes[-1].after
    return _follow(changes, edit, original)
