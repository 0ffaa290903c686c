"""A commit, the staging area and the work tree as sources of definitions."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, UsageError
from syncd.base.location import Location
from syncd.core.definitions.source import Node, Source
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.storage.git import program
from syncd.storage.git.objects import FOLDER, LINK, SUBMODULE, Item
from syncd.storage.git.sizes import TooLarge
from syncd.storage.git.status import list_uncommitted
from syncd.storage.git.store import Store

# What an overlay has at a path: its node, and a function that reads it. None removes the path.
_Replacement = tuple[Node, Callable[[], bytes]] | None


class Difference(NamedTuple):
    """A file or link that two commits do not have alike. None is where it is absent."""

    path: str
    before: Node | None
    after: Node | None


class Committed:
    """The files of a commit. With no commit, there are none."""

    def __init__(self, store: Store, commit: str | None) -> None:
        self._store = store
        self._root = store.find_tree(commit) if commit else None
        self._folders: dict[str, Mapping[str, Item]] = {}

    def node(self, path: str) -> Node | None:
        if not path:
            return Node("folder", self._root) if self._root else None
        folder, _, name = path.rpartition("/")
        item = self._list_folder(folder).get(name)
        return _as_node(item) if item else None

    def files(self, folder: str) -> dict[str, Node]:
        files: dict[str, Node] = {}
        prefix = folder + "/" if folder else ""
        for name, item in self._list_folder(folder).items():
            if item.mode == FOLDER:
                files |= self.files(prefix + name)
                continue
            node = _as_node(item)
            if node:
                files[prefix + name] = node
        return files

    def read(self, path: str) -> bytes:
        node = self._find_file(path)
        if path.endswith("/SKILL.md") and self._store.is_partial:
            # Skills lie in folders side by side, and would otherwise be fetched one by one.
            self._list_siblings(path.rpartition("/")[0])
        return _read_blob(self._store, node.id) if node else b""

    def find_differences(self, earlier: "Committed", folder: str) -> Iterator[Difference]:
        """Yield each file or link under `folder` that differs from an earlier commit's."""
        unshared = earlier._list_folder(folder).items() ^ self._list_folder(folder).items()
        for name in {name for name, _ in unshared}:
            path = f"{folder}/{name}"
            before = earlier._find_file(path)
            after = self._find_file(path)
            if before != after:
                yield Difference(path, before, after)
            yield from self.find_differences(earlier, path)

    def _find_file(self, path: str) -> Node | None:
        node = self.node(path)
        return node if node and node.kind != "folder" else None

    def _list_siblings(self, folder: str) -> None:
        parent = folder.rpartition("/")[0]
        for name in self._list_folder(parent):
            self._list_folder(f"{parent}/{name}".lstrip("/"))

    def _list_folder(self, folder: str) -> Mapping[str, Item]:
        if folder not in self._folders:
            node = self.node(folder)
            tree = node.id if node and node.kind == "folder" else None
            self._folders[folder] = self._store.items(tree)
        return self._folders[folder]


class Overlay:
    """A source with some paths replaced or removed. Each is loaded only when it is asked for."""

    def __init__(
        self, base: Source, paths: Iterable[str], load: Callable[[str], _Replacement]
    ) -> None:
        self._base = base
        self._paths = set(paths)
        self._load = load
        self._loaded: dict[str, _Replacement] = {}
        self._folders = {folder for path in self._paths for folder in _list_parents(path)}

    def node(self, path: str) -> Node | None:
        node = self._find_replaced_node(path) if path in self._paths else None
        if node:
            return node
        if path in self._folders:
            return Node("folder", "")
        return None if path in self._paths else self._base.node(path)

    def files(self, folder: str) -> dict[str, Node]:
        files = self._base.files(folder)
        for path in self._paths:
            if not folder or path.startswith(folder + "/"):
                files.pop(path, None)
                node = self._find_replaced_node(path)
                if node:
                    files[path] = node
        return files

    def read(self, path: str) -> bytes:
        if path not in self._paths:
            return self._base.read(path)
        replacement = self._load_once(path)
        if replacement is None:
            return b""
        _, read_content = replacement
        return read_content()

    def _find_replaced_node(self, path: str) -> Node | None:
        replacement = self._load_once(path)
        return replacement[0] if replacement else None

    def _load_once(self, path: str) -> _Replacement:
        if path not in self._loaded:
            self._loaded[path] = self._load(path)
        return self._loaded[path]


def resolve_commit(store: Store, name: str) -> str:
    """Return the commit that a user's branch, tag or id names."""
    command = ("rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}")
    commit = program.answer(store.location, *command)
    if commit is None:
        raise UsageError(
            Code.UNKNOWN_REVISION,
            f"`{name}` is not a commit here",
            "give a branch, a tag or a commit id",
        )
    return commit


def open_commit(store: Store, name: str) -> Committed:
    return Committed(store, resolve_commit(store, name))


def open_staging_area(store: Store, index_file: str | None) -> Source:
    """Return what `git commit` would commit.

    Under `git commit -a` or `git commit FILE` that is in a temporary `index_file`, which libgit2
    does not see.
    """
    head = store.head().commit
    items = _list_staged_changes(store.location, head, index_file)

    def load(path: str) -> _Replacement:
        item = items[path]
        node = _as_node(item) if item.mode else None  # A deleted file has the mode 0.
        if node is None:
            return None
        return node, lambda: _read_blob(store, item.id)

    return Overlay(Committed(store, head), items, load)


def open_work_tree(store: Store) -> Source:
    """Return HEAD with the edits that git sees: no ignored file, and all of a sparse checkout."""
    head = Committed(store, store.head().commit)
    edited = list_uncommitted(store.location)
    return Overlay(head, edited, lambda path: _load_from_disk(store, path))


def with_file_from_disk(store: Store, source: Source, path: str) -> Source:
    return Overlay(source, [path], lambda _: _load_from_disk(store, path))


def with_content(store: Store, source: Source, path: str, content: bytes) -> Source:
    """Return the source as it would be with this file written."""

    def load(_: str) -> _Replacement:
        return Node("file", store.hash_blob(content)), lambda: content

    return Overlay(source, [path], load)


def _list_staged_changes(
    location: Location, head: str | None, index_file: str | None
) -> dict[str, Item]:
    base = head or program.hash_empty_tree(location)
    options = ("--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--ita-invisible-in-index")
    environment = {"GIT_INDEX_FILE": index_file} if index_file else None
    listing = program.output(location, "diff-index", *options, base, "--", extra=environment)
    fields = program.split_fields(listing)
    items = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, status = header.split()
        if status == "U":
            raise Refusal(
                Code.UNMERGED,
                f"{path} has an unresolved merge conflict",
                "resolve it and `git add` it",
            )
        items[path] = Item(int(mode, 8), blob)
    return items


def _list_parents(path: str) -> list[str]:
    return [path[:position] for position, character in enumerate(path) if character == "/"]


def _read_blob(store: Store, blob: str) -> bytes:
    try:
        return store.read(blob)
    except TooLarge:
        # As with a file on disk, the length tells the reader that it is too large.
        return b"." * (MAX_FILE_BYTES + 1)


def _as_node(item: Item) -> Node | None:
    if item.mode == SUBMODULE:
        return None
    if item.mode == FOLDER:
        return Node("folder", item.id)
    return Node("link" if item.mode == LINK else "file", item.id)


def _load_from_disk(store: Store, path: str) -> _Replacement:
    file = os.path.join(store.location.top, path)
    folder = os.path.dirname(file)
    # A folder that was replaced by a link must not be read through, as the link may lead anywhere.
    if os.path.realpath(folder) != os.path.normpath(folder):
        return None
    try:
        mode = os.lstat(file).st_mode
        if stat.S_ISLNK(mode):
            target = os.fsencode(os.readlink(file))
            return Node("link", store.hash_blob(target)), lambda: target
        if not stat.S_ISREG(mode):
            return None
        with open(file, "rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Fault(
            Code.UNREADABLE_FILE, f"cannot read {path}: {error.strerror}", "check its permissions"
        ) from None
    # The id keys a cache, so it comes from the very bytes that were read, wherever git would
    # store them as they are.
    is_stored_as_is = b"\r\n" not in content and len(content) <= MAX_FILE_BYTES
    blob = store.hash_blob(content) if is_stored_as_is else store.hash_file(path)
    return Node("file", blob), lambda: content
