"""A commit, the staging area and the work tree as sources of definitions."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, UsageError
from syncd.base.location import Location
from syncd.core.definitions.source import Node, Source
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.storage.git import program
from syncd.storage.git.sizes import TooLarge
from syncd.storage.git.store import FOLDER, LINK, SUBMODULE, Item, Store


class Committed:
    def __init__(self, store: Store, commit: str | None) -> None:
        self._store = store
        self._root = store.tree_of(commit) if commit else None
        self._listed: dict[str, Mapping[str, Item]] = {}

    def node(self, path: str) -> Node | None:
        if not path:
            return Node("folder", self._root) if self._root else None
        folder, _, name = path.rpartition("/")
        item = self._items(folder).get(name)
        return _node(item) if item else None

    def files(self, folder: str) -> dict[str, Node]:
        found: dict[str, Node] = {}
        prefix = folder + "/" if folder else ""
        for name, item in self._items(folder).items():
            if item.mode == FOLDER:
                found |= self.files(prefix + name)
            elif node := _node(item):
                found[prefix + name] = node
        return found

    def read(self, path: str) -> bytes:
        node = self.node(path)
        if path.endswith("/SKILL.md") and self._store.is_partial:
            self._list_neighbours(path.rpartition("/")[0])
        return _content(self._store, node.id) if node and node.kind != "folder" else b""

    def differences(
        self, other: "Committed", folder: str
    ) -> Iterator[tuple[str, Node | None, Node | None]]:
        """Each file or link under a folder that differs in the other commit, as it is there and here."""
        before, after = other._items(folder), self._items(folder)
        for name in {name for name, _ in before.items() ^ after.items()}:
            path = f"{folder}/{name}"
            was, now = (
                node if node and node.kind != "folder" else None
                for node in (other.node(path), self.node(path))
            )
            if was != now:
                yield path, was, now
            yield from self.differences(other, path)

    def _list_neighbours(self, folder: str) -> None:
        """Skills lie side by side, each in its own folder, and would otherwise be fetched one by one."""
        parent = folder.rpartition("/")[0]
        for name in self._items(parent):
            self._items(f"{parent}/{name}".lstrip("/"))

    def _items(self, folder: str) -> Mapping[str, Item]:
        if folder not in self._listed:
            node = self.node(folder)
            self._listed[folder] = self._store.items(
                node.id if node and node.kind == "folder" else None
            )
        return self._listed[folder]


_Change = tuple[Node, Callable[[], bytes]] | None


class Overlay:
    """A source with some files replaced or removed. Each is looked at only when asked for."""

    def __init__(self, base: Source, paths: Iterable[str], look: Callable[[str], _Change]) -> None:
        self._base = base
        self._paths = set(paths)
        self._look = look
        self._seen: dict[str, _Change] = {}
        self._folders = {
            path[:at] for path in self._paths for at, sign in enumerate(path) if sign == "/"
        }

    def node(self, path: str) -> Node | None:
        if path in self._paths and (change := self._change(path)):
            return change[0]
        if path in self._folders:
            return Node("folder", "")
        return None if path in self._paths else self._base.node(path)

    def files(self, folder: str) -> dict[str, Node]:
        found = self._base.files(folder)
        for path in self._paths:
            if not folder or path.startswith(folder + "/"):
                found.pop(path, None)
                if change := self._change(path):
                    found[path] = change[0]
        return found

    def read(self, path: str) -> bytes:
        if path not in self._paths:
            return self._base.read(path)
        change = self._change(path)
        return change[1]() if change else b""

    def _change(self, path: str) -> _Change:
        if path not in self._seen:
            self._seen[path] = self._look(path)
        return self._seen[path]


def revision(store: Store, name: str) -> Committed:
    return Committed(store, commit_named(store, name))


def commit_named(store: Store, name: str) -> str:
    commit = program.answer(
        store.location, "rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"
    )
    if commit is None:
        raise UsageError(
            Code.UNKNOWN_REVISION,
            f"`{name}` is not a commit here",
            "give a branch, a tag or a commit id",
        )
    return commit


def staged(store: Store, index_file: str | None) -> Source:
    """What `git commit` would commit.

    Under `git commit -a` or `git commit FILE` that is in a temporary index, which libgit2 does not see.
    """
    head = store.head().commit
    base = head or program.empty_tree(store.location)
    options = ("--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--ita-invisible-in-index")
    extra = {"GIT_INDEX_FILE": index_file} if index_file else None
    fields = program.fields(
        program.output(store.location, "diff-index", *options, base, "--", extra=extra)
    )
    items: dict[str, Item] = {}
    for description, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, change = description.split()
        if change == "U":
            raise Refusal(
                Code.UNMERGED,
                f"{path} has an unresolved merge conflict",
                "resolve it and `git add` it",
            )
        items[path] = Item(int(mode, 8), blob)

    def look(path: str) -> _Change:
        node = _node(items[path]) if items[path].mode else None
        return (node, lambda: _content(store, items[path].id)) if node else None

    return Overlay(Committed(store, head), items, look)


def work_tree(store: Store) -> Source:
    """HEAD with the edits that git sees. Ignored files are absent, and a sparse checkout is whole."""
    head = Committed(store, store.head().commit)
    return Overlay(head, uncommitted(store.location), lambda path: _on_disk(store, path))


def with_file_from_disk(store: Store, source: Source, path: str) -> Source:
    return Overlay(source, [path], lambda path: _on_disk(store, path))


def with_content(store: Store, source: Source, path: str, content: bytes) -> Source:
    """The source as it would be with this file written."""
    return Overlay(source, [path], lambda _: (Node("file", store.id_of(content)), lambda: content))


def is_ignored(location: Location, path: str) -> bool:
    return program.answer(location, "check-ignore", "--", f"./{path}") is not None


def uncommitted(location: Location, within: Iterable[str] = ()) -> list[str]:
    """The files that differ from HEAD or are new, staged or not."""
    options = (
        "--porcelain",
        "-z",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=all",
    )
    raw = program.output(
        location, "status", *options, "--", *(f":(literal){path}" for path in within)
    )
    return sorted({line[3:] for line in program.fields(raw) if not line.endswith("/")})


def not_checked_out(location: Location) -> set[str]:
    """The tracked files that a sparse checkout leaves out."""
    listed = program.fields(program.output(location, "ls-files", "-t", "-z"))
    left_out = (line[2:] for line in listed if line.startswith("S "))
    return {path for path in left_out if not os.path.lexists(os.path.join(location.top, path))}


def _content(store: Store, blob: str) -> bytes:
    try:
        return store.read(blob)
    except TooLarge:
        return b"." * (
            MAX_FILE_BYTES + 1
        )  # As with a file on disk, the length tells whoever reads it.


def _node(item: Item) -> Node | None:
    if item.mode == SUBMODULE:
        return None
    return Node(
        "folder" if item.mode == FOLDER else "link" if item.mode == LINK else "file", item.id
    )


def _on_disk(store: Store, path: str) -> _Change:
    file = os.path.join(store.location.top, path)
    # A folder that was replaced by a link must not be read through, as the link may lead anywhere.
    if os.path.realpath(os.path.dirname(file)) != os.path.normpath(os.path.dirname(file)):
        return None
    try:
        mode = os.lstat(file).st_mode
        if stat.S_ISLNK(mode):
            target = os.fsencode(os.readlink(file))
            return Node("link", store.id_of(target)), lambda: target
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
    # The id keys a cache, so it is taken from the very bytes that were read wherever git would store them as they are.
    is_stored_as_is = b"\r\n" not in content and len(content) <= MAX_FILE_BYTES
    return Node(
        "file", store.id_of(content) if is_stored_as_is else store.id_as_stored(path)
    ), lambda: content
