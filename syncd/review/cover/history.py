"""What the base has done to files since a walk began."""

from functools import cache

from syncd.storage.git.versions import Edit, Versions
from syncd.storage.records.work import FileChange


class BaseHistory:
    """The commits that lead to a branch's merge base. `since` is always where a walk began."""

    def __init__(self, versions: Versions, merge_base: str) -> None:
        self._versions = versions
        self._merge_base = merge_base
        self._list_edits = cache(self._load_edits)

    def has_received(self, since: str | None, file: str, change: FileChange) -> bool:
        """Return whether the change has been merged already, and so is not this branch's."""
        edits = self._list_edits(since).get(file)
        if not edits:
            return False
        if any(edit.after == change.after for edit in edits):
            return True
        whole = Edit(edits[-1].before, edits[0].after)
        subtract = self._versions.subtract
        return any(subtract(edit.after, edit.before) == change.delta for edit in [whole, *edits])

    def has_removed(self, since: str | None, file: str) -> bool:
        """Return whether the base has removed a file, and not just given it another name."""
        edits = self._list_edits(since).get(file)
        return bool(edits and edits[0].after is None)

    def list_former_names(self, since: str | None, file: str) -> list[str]:
        edits_by_file = self._list_edits(since)
        names = [file]
        for name in names:  # It grows, as each former name may have had another.
            former = {edit.former_name for edit in edits_by_file.get(name, ()) if edit.former_name}
            names += sorted(former.difference(names))
        return names[1:]

    def _load_edits(self, since: str | None) -> dict[str, list[Edit]]:
        if since is None or not self._versions.store.has(since):
            return {}
        return self._versions.list_history(since, self._merge_base)
