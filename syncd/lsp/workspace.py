"""One worktree as the editor has it: the files on disk, with unsaved text in their place."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from syncd.base.location import Location
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Part
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.parse import parse_definition
from syncd.core.definitions.parsed import Summary
from syncd.core.definitions.source import (
    READ_LIMIT,
    Node,
    OutsideRepository,
    Source,
    Unavailable,
    resolve,
)
from syncd.core.formats.problems import has_error
from syncd.core.formats.text import MAX_CASES_BYTES, decode_loosely, decode_verbatim
from syncd.lsp.disk import DiskState, read_disk_state
from syncd.lsp.memo import MemoryMemo
from syncd.lsp.name_index import NameIndex
from syncd.lsp.text import Text
from syncd.repo.checkout import Checkout
from syncd.storage.git.disk import Disk, Loaded
from syncd.storage.git.sources import Committed, Overlay
from syncd.storage.git.status import is_ignored


class Workspace:
    """One worktree, whose files are named from its top. Only the worker's thread may use it.

    `source` has every text as it is typed. A definition or the configuration is half typed while
    it is unsaved and has an error by itself. `steady_source` has its last text that had none, so
    that the other files are not judged by it.
    """

    def __init__(self, location: Location, encoding: str = "utf-16", top: str = "") -> None:
        """`top` is the editor's name for the worktree, which may lead through a link."""
        self.checkout = Checkout(location)
        self.encoding = encoding
        self.memo = MemoryMemo()
        self.index = NameIndex()
        self.versions: dict[str, int] = {}  # Of each open file.
        self.half_typed: set[str] = set()
        self.disk_state = DiskState(None, {}, 0)
        self._top = top or location.top
        self._open_texts: dict[str, str] = {}
        self._uris: dict[str, str] = {}
        self._targets: dict[str, str | None] = {}  # Of the open files, past any link.
        self._contents: dict[str, bytes] = {}  # By target, as are the next.
        self._steady_contents: dict[str, bytes] = {}
        self._head = Committed(self.checkout.store, None)
        self._config: bytes | None = None  # What the index was listed by.
        self._catalog: Catalog | None = None
        self.reload(read_disk_state(location))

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
        files = {*files, *self.index.included_rivals}
        part = Part(files, self.index.find_files, source.node, self.list_names, has_included=True)
        return Catalog(source, self.memo, part)

    def load_catalog(self) -> Catalog:
        """Validate every definition. In a large repository, prefer `load_part`."""
        if self._catalog is None:
            self._catalog = Catalog(self.source, self.memo)
            if not self.half_typed or not self.index.is_loaded:
                self.index.learn(self._catalog)
        return self._catalog

    def load_steady_catalog(self) -> Catalog:
        if not self.half_typed:
            return self.load_catalog()
        catalog = Catalog(self.steady_source, self.memo)
        self.index.learn(catalog)
        return catalog

    def build_source_for(self, file: str) -> Source:
        """Return the steady source, with one file as it is typed."""
        if file not in self.half_typed:
            return self.steady_source
        return self._overlay(self._steady_contents | {file: self._contents[file]})

    def read_text(self, file: str) -> Text:
        """Return a file's text, saved or not. A file that is not there is empty."""
        if file in self._open_texts:
            return Text(self._open_texts[file], self.encoding)
        content = _read_file(self.source, file)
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

    def reload(self, state: DiskState) -> None:
        """Take in what has changed on disk."""
        store = self.checkout.store
        if state.head != self.disk_state.head:
            self._head = Committed(store, state.head)
            self._config = None
        self.disk_state = state
        self._disk = Overlay(self._head, state.uncommitted, Disk(store, state.uncommitted).load)
        self._targets = {}
        self._list_uncommitted()
        self._overlay_open_files()

    def _overlay_open_files(self) -> None:
        self._contents = {}
        for file, text in self._open_texts.items():
            if file not in self._targets:
                self._targets[file] = self._find_target(file)
            target = self._targets[file]
            if target:
                self._contents[target] = text.encode(errors="replace")
        self.source = self._overlay(self._contents)
        self._catalog = None
        self._find_half_typed()
        if self._follow_config():
            self._find_half_typed()  # Other files are definitions now.
        self.index.list_open(self._contents)

    def _find_half_typed(self) -> None:
        self.half_typed = set(filter(self._is_half_typed, self._contents))
        steady = self._contents.copy()
        for file in self.half_typed:
            del steady[file]
            if file in self._steady_contents:
                steady[file] = self._steady_contents[file]
        self._steady_contents = steady
        self.steady_source = self._overlay(steady) if self.half_typed else self.source

    def _is_half_typed(self, file: str) -> bool:
        content = self._contents[file]
        slot = self.layout.slot(file)
        blob = self.checkout.store.hash_blob(content)
        if file == CONFIG_FILE:
            summary = self.memo.recall(
                f"config {blob}", lambda: Summary(read_config(content)[1], [])
            )
        elif slot and file not in self.index.data_files:
            key = f"{slot.kind} {blob}"
            summary = self.memo.recall(key, lambda: parse_definition(slot.kind, content)[0])
        else:
            return False
        if not has_error(summary.problems):
            return False
        if self._disk.node(file) is None:
            return True
        return decode_loosely(content) != decode_loosely(_read_file(self._disk, file))

    def _follow_config(self) -> bool:
        """List the definitions again if the configuration or the commit is new, and say so."""
        content = _read_file(self.steady_source, CONFIG_FILE)
        if content == self._config:
            return False
        self.index.list_commit(Layout(read_config(content)[0]), self._head)
        self._list_uncommitted()
        self._config = content
        return True

    def _list_uncommitted(self) -> None:
        stamps = self.disk_state.uncommitted
        present = {file for file in stamps if stamps[file]}
        self.index.list_uncommitted(present, stamps.keys() - present)

    def _overlay(self, contents: Mapping[str, bytes]) -> Source:
        disk = self._disk

        def load(file: str) -> Loaded:
            saved = disk.node(file)
            blob = self.checkout.store.hash_blob(contents[file])
            return Node("file", blob, bool(saved and saved.is_executable)), lambda _: contents[file]

        return _StoppableOverlay(disk, contents, load, self.memo)

    def _find_target(self, file: str) -> str | None:
        """Return the file that saving would write, unless `check` would not see it."""
        location = self.checkout.location
        target = os.path.relpath(os.path.realpath(os.path.join(location.top, file)), location.top)
        if target.split("/")[0] in ("..", ".git"):
            return None
        if self._disk.node(target) is None and is_ignored(location, target):
            return None
        return target


class _StoppableOverlay(Overlay):
    """Lets a check be interrupted where it reads many files and recalls nothing."""

    def __init__(
        self, base: Source, paths: Collection[str], load: Callable[[str], Loaded], memo: MemoryMemo
    ) -> None:
        super().__init__(base, paths, load)
        self._memo = memo

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        self._memo.stop_if_asked()
        return super().read(path, limit)


def _read_file(source: Source, file: str) -> bytes:
    try:
        return source.read(resolve(source, file)[0], MAX_CASES_BYTES)
    except (OutsideRepository, Unavailable):
        return b""
