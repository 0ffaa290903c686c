"""Which file defines each name. A listing tells that, so it is known before anything is parsed."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from syncd.core.check.catalog import Catalog
from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.source import Source

_Files = dict[str, dict[str, list[str]]]  # By kind, then by name.


class NameIndex:
    """The file of each definition, and the files that use it.

    Names of included files and of libraries, and who uses what, are as of the last `learn`.
    """

    def __init__(self) -> None:
        self.layout = Layout({})
        self.is_loaded = False
        self.included_rivals: set[str] = set()  # YAML that decides an included file's name.
        self.data_files: set[str] = set()  # YAML under evals/ that holds cases or inputs.
        self._committed = self._uncommitted = self._open = self._group_files(())
        self._removed: set[str] = set()
        self._borrowed: dict[str, dict[str, str]] = {kind: {} for kind in KINDS}
        self._users: dict[tuple[str, str], list[str]] = {}
        self._names: dict[str, dict[str, str]] = {}

    def list_commit(self, layout: Layout, commit: Source) -> None:
        self.layout = layout
        self._committed = self._group_files(file for file, _ in layout.files(commit))
        self._names = {}

    def list_uncommitted(self, present: Collection[str], removed: Collection[str]) -> None:
        self._uncommitted = self._group_files(present)
        self._removed = set(removed)
        self._names = {}

    def list_open(self, files: Collection[str]) -> None:
        grouped = self._group_files(files)
        if grouped != self._open:
            self._open = grouped
            self._names = {}

    def learn(self, catalog: Catalog) -> None:
        """Note what only a check of every definition can tell."""
        self.is_loaded = True
        self.included_rivals = set()
        self._borrowed = {kind: {} for kind in KINDS}
        self._users = defaultdict(list)
        self._names = {}
        for entry in catalog.entries:
            if entry.library or entry.is_included:
                self._borrowed[entry.kind][entry.name] = entry.file
                continue
            for kind, name, _ in entry.references:
                self._users[kind, name].append(entry.file)
            if entry.copies:
                self.included_rivals.add(entry.file)
        for name in catalog.include_claims:
            self.included_rivals.update(self.find_files("directive", name))
        suites = {entry.file for entry in catalog.entries if entry.kind == "suite"}
        self.data_files = {
            file
            for group in (self._committed, self._uncommitted, self._open)
            for files in group["suite"].values()
            for file in files
            if file not in suites
        }

    def find_files(self, kind: str, name: str) -> list[str]:
        """List this repository's own YAML files that may define a name. Two are an error."""
        groups = (self._committed, self._uncommitted, self._open)
        return sorted({file for group in groups for file in group.get(kind, {}).get(name, ())})

    def list_names(self, kind: str) -> dict[str, str]:
        if kind not in self._names:
            saved = {
                name: file
                for group in (self._committed, self._uncommitted)
                for name, files in group[kind].items()
                for file in files
                if file not in self._removed
            }
            unsaved = {name: files[0] for name, files in self._open[kind].items()}
            self._names[kind] = self._borrowed[kind] | unsaved | saved
        return self._names[kind]

    def list_users(self, kind: str, name: str) -> list[str]:
        """List this repository's own definitions that name one."""
        return list(dict.fromkeys(self._users.get((kind, name), ())))

    def _group_files(self, files: Iterable[str]) -> _Files:
        groups: _Files = {kind: {} for kind in KINDS}
        for file in files:
            slot = self.layout.slot(file)
            if slot:
                groups[slot.kind].setdefault(slot.name, []).append(file)
        return groups
