"""What the base has done to files since a walk began."""

from functools import cache

from syncd.core.engine.fingerprints import add_up
from syncd.storage.git.versions import Edit, Versions
from syncd.storage.records.work import FileChange

# The commits that a walk began with. What leads to them cannot hold its work.
Since = tuple[str | None, ...]


class BaseHistory:
    """The commits that lead to a branch's merge base."""

    def __init__(self, versions: Versions, merge_base: str) -> None:
        self._versions = versions
        self._merge_base = merge_base
        self._list_edits = cache(self._load_edits)

    def has_received(self, since: Since, file: str, change: FileChange) -> bool:
        """Return whether the change has been merged already, and so is not this branch's."""
        edits = self._list_edits(since).get(file)
        if not edits:
            return False
        newest_first = [*(edit.after for edit in edits), edits[-1].before]
        if change.after in newest_first[:-1]:
            later = newest_first[: newest_first.index(change.after)]
            if change.before not in later:
                return True

        # Look for any stretch of the file's history that makes the same edit.
        ends: set[int] = set()
        for fingerprint in map(self._versions.fingerprint, newest_first):
            if change.delta and add_up([fingerprint, change.delta]) in ends:
                return True
            ends.add(fingerprint)
        return False

    def has_removed(self, since: Since, file: str) -> bool:
        """Return whether the base has removed a file, and not just given it another name."""
        edits = self._list_edits(since).get(file)
        return bool(edits and edits[0].after is None)

    def list_changed_files(self, since: Since) -> set[str]:
        return set(self._list_edits(since))

    def list_former_names(self, since: Since, file: str) -> list[str]:
        edits_by_file = self._list_edits(since)
        names = [file]
        for name in names:  # It grows, as each former name may have had another.
            former = {edit.former_name for edit in edits_by_file.get(name, ()) if edit.former_name}
            names += sorted(former.difference(names))
        return names[1:]

    def _load_edits(self, since: Since) -> dict[str, list[Edit]]:
        known = [commit for commit in since if commit and self._versions.store.has(commit)]
        return self._versions.list_history(known, self._merge_base) if known else {}
