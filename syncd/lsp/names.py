"""Which file defines each name. A listing tells that, so it is known before anything is parsed."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from syncd.core.check.catalog import Catalog
from syncd.core.definitions.config import read_config
from syncd.core.definitions.layout import CONFIG_FILE, Layout
from syncd.core.definitions.source import OutsideRepository, Source, resolve
from syncd.core.formats.problems import has_error

Name = tuple[str, str]  # A kind, and a name.


class NameIndex:
    """Names of included files and of libraries, and who uses what, are as of the last `learn`."""

    def __init__(self) -> None:
        self.layout = Layout({})
        self.included_rivals: set[str] = set()  # Files that decide an included file's name.
        self._config: bytes | None = None
        self._disk: Source | None = None
        self._saved: dict[Name, list[str]] | None = None
        self._unsaved: dict[Name, list[str]] = {}
        self._borrowed: dict[Name, str] = {}
        self._users: dict[Name, list[str]] = {}

    def list_disk(self, disk: Source) -> None:
        self._disk = disk
        self._saved = None

    def update(self, source: Source, open_files: Collection[str]) -> None:
        self._follow_config(source)
        self._unsaved = self._group_by_name(open_files)

    def learn(self, catalog: Catalog) -> None:
        """Note what only a check of every definition can tell."""
        self._borrowed = {}
        self._users = defaultdict(list)
        self.included_rivals = set()
        for entry in catalog.entries:
            if entry.library or entry.is_included:
                self._borrowed[entry.kind, entry.name] = entry.file
                continue
            for kind, name, _ in entry.references:
                self._users[kind, name].append(entry.file)
            if entry.attachment and self.layout.includes(entry.attachment.path):
                self.included_rivals.add(entry.file)
        for name in catalog.include_claims:
            self.included_rivals.update(self.find_files("directive", name))

    def find_files(self, kind: str, name: str) -> list[str]:
        """List this repository's own YAML files that define a name. Two are an error."""
        saved = self._list_saved().get((kind, name), ())
        return sorted({*saved, *self._unsaved.get((kind, name), ())})

    def list_names(self, kind: str) -> dict[str, str]:
        names = {name: file for (each, name), file in self._borrowed.items() if each == kind}
        for group in (self._unsaved, self._list_saved()):
            names |= {name: files[0] for (each, name), files in group.items() if each == kind}
        return names

    def list_users(self, kind: str, name: str) -> list[str]:
        """List this repository's own definitions that name one."""
        return list(dict.fromkeys(self._users.get((kind, name), ())))

    def _follow_config(self, source: Source) -> None:
        """Take a new layout from the configuration, unless that is half typed."""
        try:
            content = source.read(resolve(source, CONFIG_FILE)[0])
        except OutsideRepository:
            content = b""
        if content == self._config:
            return
        config, problems = read_config(content)
        if self._config is None or not has_error(problems):
            self.layout = Layout(config)
            self._saved = None
        self._config = content

    def _list_saved(self) -> dict[Name, list[str]]:
        if self._saved is None:
            files = self.layout.files(self._disk) if self._disk else ()
            self._saved = self._group_by_name(file for file, _ in files)
        return self._saved

    def _group_by_name(self, files: Iterable[str]) -> dict[Name, list[str]]:
        groups: dict[Name, list[str]] = {}
        for file in files:
            slot = self.layout.slot(file)
            if slot:
                groups.setdefault((slot.kind, slot.name), []).append(file)
        return groups
