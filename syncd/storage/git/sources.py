"""A commit, the staging area and the work tree as sources of definitions."""

import stat
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.location import Location
from syncd.core.definitions.source import READ_LIMIT, Node, Search, Source, list_parents
from syncd.storage.git import program
from syncd.storage.git.disk import Disk, Loaded
from syncd.storage.git.filters import Filters, may_set_filter, read_blob, read_local_attributes
from syncd.storage.git.objects import FILE, FOLDER, LINK, SUBMODULE, Item
from syncd.storage.git.status import list_uncommitted
from syncd.storage.git.store import Store
from syncd.storage.git.trees import search_tree


class Difference(NamedTuple):
    """A file or link that two commits do not have alike. None is where it is absent."""

    path: str
    before: Node | None
    after: Node | None


class Committed:
    """The files of a commit, read through git's filters. With no commit, there are none."""

    def __init__(self, store: Store, commit: str | None, *, expands_ident: bool = False) -> None:
        self._store = store
        self._root = store.find_tree(commit) if commit else None
        self._expands_ident = expands_ident
        self._folders: dict[str, Mapping[str, Item]] = {}
        self._filters: dict[str, Filters] = {}

    def node(self, path: str) -> Node | None:
        if not path:
            return Node("folder", self._root) if self._root else None
        item = self.item(path)
        return _as_node(item) if item else None

    def item(self, path: str) -> Item | None:
        """Return the tree's entry at `path`, which may be a submodule."""
        folder, _, name = path.rpartition("/")
        return self._list_folder(folder).get(name)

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

    def find(self, search: Search) -> list[str]:
        return sorted(search_tree(self._store, self._root, search)) if self._root else []

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        node = self._find_file(path)
        if node is None or node.kind == "link":
            return self.read_stored(path)
        folder = path.rpartition("/")[0]
        if path.endswith("/SKILL.md") and self._store.is_partial:
            # Skills lie in folders side by side, and would otherwise be fetched one by one.
            self._list_siblings(folder)
        filters = self._open_filters(folder)
        return filters.read(path, node.id, limit, expands_ident=self._expands_ident)

    def read_stored(self, path: str) -> bytes:
        """Return a file's blob, through no filter."""
        node = self._find_file(path)
        return read_blob(self._store, node.id, READ_LIMIT) if node else b""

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

    def _open_filters(self, folder: str) -> Filters:
        """Return the filters of a folder's files. git is asked only if an attribute may set one."""
        if folder not in self._filters:
            prefix = folder + "/" if folder else ""
            above = ["", *(parent + "/" for parent in list_parents(prefix))]
            names = [parent + ".gitattributes" for parent in above]
            attributes = {name: self.read_stored(name) for name in names if self._find_file(name)}
            paths = []
            if any(map(may_set_filter, [self._local_attributes, *attributes.values()])):
                paths = [prefix + name for name in self._list_folder(folder)]
            self._filters[folder] = Filters(self._store, paths, attributes)
        return self._filters[folder]

    @cached_property
    def _local_attributes(self) -> bytes:
        return read_local_attributes(self._store)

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

    def __init__(self, base: Source, paths: Iterable[str], load: Callable[[str], Loaded]) -> None:
        self._base = base
        self._paths = set(paths)
        self._load = load
        self._loaded: dict[str, Loaded] = {}
        self._folders = {folder for path in self._paths for folder in list_parents(path)}

    @property
    def paths(self) -> Collection[str]:
        """Those that are replaced or removed."""
        return self._paths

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

    def find(self, search: Search) -> list[str]:
        found = [path for path in self._base.find(search) if path not in self._paths]
        for path in self._paths:
            # Loading a path hashes its file, so the name is tested first.
            if not any(search.takes(path, is_file=is_file) for is_file in (True, False)):
                continue
            node = self._find_replaced_node(path)
            if node and search.takes(path, is_file=node.kind == "file"):
                found.append(path)
        return sorted(found)

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        if path not in self._paths:
            return self._base.read(path, limit)
        replacement = self._load_once(path)
        if replacement is None:
            return b""
        _, read_content = replacement
        return read_content(limit)

    def list_removed(self) -> list[str]:
        return sorted(path for path in self._paths if self._load_once(path) is None)

    def find_replacements(self, prefixes: tuple[str, ...]) -> dict[str, Node | None]:
        """Return what replaces each path that starts with one of these. None is a removal."""
        paths = [path for path in self._paths if path.startswith(prefixes)]
        return {path: self._find_replaced_node(path) for path in paths}

    def _find_replaced_node(self, path: str) -> Node | None:
        replacement = self._load_once(path)
        return replacement[0] if replacement else None

    def _load_once(self, path: str) -> Loaded:
        if path not in self._loaded:
            self._loaded[path] = self._load(path)
        return self._loaded[path]


def resolve_commit(store: Store, name: str) -> str:
    """Return the commit that a user's branch, tag or id names."""
    command = ("rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}")
    commit = None if "\0" in name else program.answer(store.location, *command)
    if commit is None:
        raise UsageError(
            Code.UNKNOWN_REVISION,
            f"`{name}` is not a commit here",
            "give a branch, a tag or a commit id",
        )
    return commit


def open_commit(store: Store, name: str) -> Committed:
    return Committed(store, resolve_commit(store, name))


def open_staging_area(store: Store, index_file: str | None) -> Overlay:
    """Return what `git commit` would commit.

    Under `git commit -a` or `git commit FILE` that is in a temporary `index_file`, which libgit2
    does not see.
    """
    head = store.head().commit
    items = _list_staged_changes(store.location, head, index_file)
    return _with_items(store, Committed(store, head), items)


def open_work_tree(store: Store) -> Overlay:
    """Return HEAD with the edits that git sees: no ignored file, and all of a sparse checkout."""
    head = Committed(store, store.head().commit)
    edited = list_uncommitted(store.location)
    return Overlay(head, edited, Disk(store, edited).load)


def with_file_from_disk(store: Store, source: Source, path: str) -> Overlay:
    return Overlay(source, [path], Disk(store, [path]).load)


def with_files(
    store: Store,
    source: Source,
    contents: Mapping[str, bytes | None],
    executables: Container[str] = (),
) -> Source:
    """Return the source with these files written. None removes a file."""

    def load(file: str) -> Loaded:
        content = contents[file]
        if content is None:
            return None
        return Node("file", store.hash_blob(content), file in executables), lambda _: content

    return Overlay(source, contents, load)


def with_blobs(store: Store, source: Source, blobs: Mapping[str, str | None]) -> Source:
    """Return the source with these blobs as files. None removes a file."""
    items = {path: Item(FILE, blob) if blob else None for path, blob in blobs.items()}
    return _with_items(store, source, items)


def _with_items(store: Store, source: Source, items: Mapping[str, Item | None]) -> Overlay:
    filters = Filters(store, items)

    def load(path: str) -> Loaded:
        item = items[path]
        node = _as_node(item) if item else None
        if node is None:
            return None
        if node.kind == "link":
            return node, lambda limit: read_blob(store, node.id, limit)
        return node, lambda limit: filters.read(path, node.id, limit)

    return Overlay(source, items, load)


def _list_staged_changes(
    location: Location, head: str | None, index_file: str | None
) -> dict[str, Item | None]:
    base = head or program.hash_empty_tree(location)
    options = ("--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--ita-invisible-in-index")
    environment = {"GIT_INDEX_FILE": index_file} if index_file else None
    listing = program.output(location, "diff-index", *options, base, "--", extra=environment)
    fields = program.split_fields(listing)
    items: dict[str, Item | None] = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, status = header.split()
        if status == "U":
            raise Refusal(
                Code.UNMERGED,
                f"{path} has an unresolved merge conflict",
                "resolve it and `git add` it",
            )
        items[path] = None if status == "D" else Item(int(mode, 8), blob)
    return items


def _as_node(item: Item) -> Node | None:
    if item.mode == SUBMODULE:
        return None
    if item.mode == FOLDER:
        return Node("folder", item.id)
    if item.mode == LINK:
        return Node("link", item.id)
    return Node("file", item.id, is_executable=bool(item.mode & stat.S_IXUSR))
