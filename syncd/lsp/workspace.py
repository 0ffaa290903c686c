"""One worktree as the editor has it: the files on disk, with unsaved text in their place."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from syncd.base.location import Location
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Part
from syncd.core.definitions.layout import CONFIG_FILE, Layout
from syncd.core.definitions.source import Node, OutsideRepository, Source, Unavailable, resolve
from syncd.core.formats.text import MAX_CASES_BYTES, decode_verbatim
from syncd.lsp.memo import MemoryMemo
from syncd.lsp.names import NameIndex
from syncd.lsp.text import Text
from syncd.repo.checkout import Checkout
from syncd.storage.git.disk import Loaded
from syncd.storage.git.sources import Overlay, open_work_tree
from syncd.storage.git.status import is_ignored


class Workspace:
    """Files are named from the top of the worktree. Only the worker's thread may use this."""

    def __init__(self, location: Location, encoding: str = "utf-16", top: str = "") -> None:
        """`top` is the editor's name for the worktree, which may lead through a link."""
        self.checkout = Checkout(location)
        self.memo = MemoryMemo()
        self.versions: dict[str, int] = {}  # Of each open file.
        self.contents: dict[str, bytes] = {}  # Of the open files that git sees, past any link.
        self.encoding = encoding
        self._top = top or location.top
        self._open_texts: dict[str, str] = {}
        self._uris: dict[str, str] = {}
        self._targets: dict[str, str | None] = {}
        self._catalog: Catalog | None = None
        self.index = NameIndex()
        self.reload()

    @property
    def layout(self) -> Layout:
        return self.index.layout

    @property
    def is_configured(self) -> bool:
        return self.source.node(CONFIG_FILE) is not None

    def list_names(self, kind: str) -> dict[str, str]:
        """Return the file of each definition of a kind, by name. This parses nothing."""
        return self.index.list_names(kind)

    def load_part(self, files: Collection[str], source: Source | None = None) -> Catalog:
        """Validate some definitions, and all that they use. The others cost nothing."""
        source = source or self.source
        return Catalog(source, self.memo, Part(files, self.index.find_files, source.node))

    def load_catalog(self) -> Catalog:
        """Validate every definition. In a large repository, prefer `load_part`."""
        if self._catalog is None:
            self._catalog = Catalog(self.source, self.memo)
            self.index.learn(self._catalog)
        return self._catalog

    def read_text(self, file: str) -> Text:
        """Return a file's text, saved or not. A file that is not there is empty."""
        if file in self._open_texts:
            return Text(self._open_texts[file], self.encoding)
        try:
            content = self.source.read(resolve(self.source, file)[0], MAX_CASES_BYTES)
        except (OutsideRepository, Unavailable):
            content = b""
        return Text(decode_verbatim(content, errors="replace"), self.encoding)

    def build_uri(self, file: str) -> str:
        return self._uris.get(file) or Path(self._top, file).as_uri()

    def set_text(self, file: str, uri: str, text: str, version: int) -> None:
        self._open_texts[file] = text
        self._uris[file] = uri
        self.versions[file] = version
        self._overlay_open_files()

    def close_file(self, file: str) -> None:
        self._open_texts.pop(file, None)
        self._targets.pop(file, None)
        self.versions.pop(file, None)
        self._overlay_open_files()

    def reload(self) -> None:
        """Take in what has changed on disk."""
        self.disk = open_work_tree(self.checkout.store)
        self._targets = {}
        self.index.list_disk(self.disk)
        self._overlay_open_files()

    def overlay(self, contents: Mapping[str, bytes]) -> Source:
        """Return the files on disk, with some replaced."""

        def load(file: str) -> Loaded:
            saved = self.disk.node(file)
            blob = self.checkout.store.hash_blob(contents[file])
            return Node("file", blob, bool(saved and saved.is_executable)), lambda _: contents[file]

        return Overlay(self.disk, contents, load)

    def _overlay_open_files(self) -> None:
        self.contents = {}
        for file, text in self._open_texts.items():
            if file not in self._targets:
                self._targets[file] = self._find_target(file)
            target = self._targets[file]
            if target:
                self.contents[target] = text.encode(errors="replace")
        self.source = self.overlay(self.contents)
        self.index.update(self.source, self.contents)
        self._catalog = None

    def _find_target(self, file: str) -> str | None:
        """Return the file that saving would write, unless `check` would not see it."""
        location = self.checkout.location
        target = os.path.relpath(os.path.realpath(os.path.join(location.top, file)), location.top)
        if target.split("/")[0] in ("..", ".git"):
            return None
        if self.disk.node(target) is None and is_ignored(location, target):
            return None
        return target
