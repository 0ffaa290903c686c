"""The files that differ from a commit's, with their real content, in nested repositories too."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.wording import printable
from syncd.core.definitions.source import Node, OutsideRepository, Source, Unavailable, resolve
from syncd.storage.git import program, status
from syncd.storage.git.disk import Disk, Loaded
from syncd.storage.git.filters import Filters
from syncd.storage.git.nested import open_nested
from syncd.storage.git.objects import SUBMODULE
from syncd.storage.git.sources import Committed, Overlay
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Version, get_blob, get_mode

# Whether a file is of interest. A path that ends in a slash asks about the files in a folder.
Wanted = Callable[[str], bool]

_EXECUTABLE_MODE = "100755"
_PLAIN_MODES = ("100644", _EXECUTABLE_MODE)


class File(NamedTuple):
    """One version of a file. A link stands for the file that it leads to."""

    id: str
    read: Callable[[], bytes]  # Raises Unavailable.
    is_executable: bool = False
    leads_to_folder: bool = False


class Change(NamedTuple):
    path: str
    before: File | None
    after: File | None


def list_committed_changes(
    store: Store, base: str | None, commit: str | None, wanted: Wanted
) -> Iterator[Change]:
    """Yield what differs between two commits. With no `base`, that is every file."""
    earlier = Committed(store, base, expands_ident=True)
    later = Committed(store, commit, expands_ident=True)
    for path in _list_differing_paths(store, base, commit):
        if wanted(path):
            change = Change(path, _open_file(earlier, path), _open_file(later, path))
            if change.before or change.after:
                yield change
        old_commit = _find_submodule_commit(earlier, path)
        new_commit = _find_submodule_commit(later, path)
        if new_commit:
            nested = open_nested(store.location, path)
            if nested and all(map(nested.has, filter(None, [old_commit, new_commit]))):
                inside = _look_inside(wanted, path)
                changes = list_committed_changes(nested, old_commit, new_commit, inside)
                yield from _move_under(path, changes)
            elif wanted(path + "/"):
                yield _describe_absent_submodule(path, new_commit)
        elif old_commit and wanted(path):
            yield _describe_removed_submodule(path, old_commit)


class DiskTree:
    """A work tree as it is on disk, with the repositories inside it.

    `known` has versions that git has just given its files. Those are opened only for their content.
    """

    def __init__(self, store: Store, known: Mapping[str, Version] | None = None) -> None:
        self._known = known or {}
        self._store = store
        self._location = store.location
        self._head = store.head().commit
        self._committed = Committed(store, self._head, expands_ident=True)

    def list_untracked(self) -> list[str]:
        """List the files that git neither tracks nor ignores, and all of an untracked clone's."""
        paths = [path for path in self._untracked if not path.endswith("/")]
        for folder, nested in self._nested.items():
            inside = nested.list_untracked() if folder in self._tracked else nested._list_all()
            paths += [f"{folder}/{path}" for path in inside]
        return paths

    def list_uncommitted(self) -> list[str]:
        """List the files and submodules that differ from HEAD."""
        paths = list(self._edited)
        for folder, nested in self._nested.items():
            inside = nested.list_uncommitted() if folder in self._tracked else nested._list_all()
            paths += [f"{folder}/{path}" for path in inside]
            recorded = _find_submodule_commit(self._committed, folder)
            if folder in self._tracked and recorded != nested._head:
                paths.append(folder)
        return sorted(paths)

    def list_ignored(self) -> list[str]:
        paths = []
        for path in status.list_ignored(self._location, []):
            if not path.endswith("/"):
                paths.append(path)
                continue
            store = open_nested(self._location, path)
            if store:
                paths += [path + inside for inside in DiskTree(store)._list_all()]
        for folder, nested in self._nested.items():
            paths += [f"{folder}/{path}" for path in nested.list_ignored()]
        return paths

    def open_ignored(self, paths: list[str]) -> dict[str, File]:
        source = self._read_from_disk([*self._edited, *paths])
        opened = {path: _open_file(source, path) for path in paths}
        return {path: file for path, file in opened.items() if file}

    def list_changes(self, base: str | None, wanted: Wanted, since: float) -> Iterator[Change]:
        """Yield what differs from `base`. With no `base`, that is every file.

        A filter can hide an edit from git, so such a file is read if it was written after `since`.
        """
        earlier = Committed(self._store, base, expands_ident=True)
        doubtful = self._list_doubtful(wanted, since)
        later = self._read_from_disk([*self._edited, *doubtful])
        differing = _list_differing_paths(self._store, base, self._head)
        for path in sorted({*differing, *self._edited, *doubtful, *self._nested}):
            if wanted(path):
                change = Change(path, _open_file(earlier, path), _open_file(later, path))
                if _differs(change, by_content=path in doubtful):
                    yield change
            yield from self._list_nested_changes(path, earlier, wanted, since)

    def _list_nested_changes(
        self, path: str, earlier: Committed, wanted: Wanted, since: float
    ) -> Iterator[Change]:
        old_commit = _find_submodule_commit(earlier, path)
        nested = self._nested.get(path)
        if nested and (old_commit is None or nested._store.has(old_commit)):
            changes = nested.list_changes(old_commit, _look_inside(wanted, path), since)
            yield from _move_under(path, changes)
        elif nested or self._tracked.get(path) == SUBMODULE:
            if wanted(path + "/"):
                new_commit = _find_submodule_commit(self._committed, path)
                yield _describe_absent_submodule(path, new_commit or "")
        elif old_commit and wanted(path):
            yield _describe_removed_submodule(path, old_commit)

    def _list_doubtful(self, wanted: Wanted, since: float) -> set[str]:
        """List the files that may differ from what git stores for them, though it sees no edit."""
        tracked = [path for path in self._tracked if wanted(path)]
        filters = Filters(self._store, tracked)
        lossy = [path for path in tracked if filters.find_conversion(path).may_lose_text]
        return {path for path in lossy if is_written_since(self._location.top, path, since)}

    def _read_from_disk(self, paths: list[str]) -> Source:
        return Overlay(self._committed, paths, partial(self._load, Disk(self._store, paths)))

    def _load(self, disk: Disk, path: str) -> Loaded:
        version = self._known.get(path)
        if version is None or get_mode(version) not in _PLAIN_MODES:
            return disk.load(path)
        is_executable = get_mode(version) == _EXECUTABLE_MODE
        blob = get_blob(version)
        return Node("file", blob, is_executable), partial(self._read_late, disk, path, blob)

    def _read_late(self, disk: Disk, path: str, blob: str, limit: int) -> bytes:
        """Read a file as it was when it had this id. A gate's command may have changed it since."""
        loaded = disk.load(path)
        if loaded:
            node, read = loaded
            if node.id == blob or self._hash_if_filtered(disk, path) == blob:
                return read(limit)
        if self._store.has(blob):
            return disk.filters.read(path, blob, limit)
        message = f"{printable(path)} was changed or removed while the gate ran"
        raise Unavailable(Code.UNREADABLE_FILE, message, "hand the work in again")

    def _hash_if_filtered(self, disk: Disk, path: str) -> str | None:
        if disk.filters.find_conversion(path).may_lose_text:
            return program.answer(self._location, "hash-object", "--", path)
        return None

    def _list_all(self) -> list[str]:
        paths = [path for path, mode in self._tracked.items() if mode != SUBMODULE]
        paths += [path for path in self._untracked if not path.endswith("/")]
        for folder, nested in self._nested.items():
            paths += [f"{folder}/{path}" for path in nested._list_all()]
        return paths

    @cached_property
    def _tracked(self) -> dict[str, int]:
        return status.list_tracked(self._location)

    @cached_property
    def _untracked(self) -> list[str]:
        """Files, and for each repository its folder, with a slash."""
        return status.list_untracked(self._store.location)

    @cached_property
    def _edited(self) -> list[str]:
        return status.list_uncommitted(self._location)

    @cached_property
    def _nested(self) -> "dict[str, DiskTree]":
        folders = [path for path, mode in self._tracked.items() if mode == SUBMODULE]
        folders += [path[:-1] for path in self._untracked if path.endswith("/")]
        stores = {folder: open_nested(self._location, folder) for folder in folders}
        return {folder: DiskTree(store) for folder, store in stores.items() if store}


def is_written_since(top: str, path: str, seconds: float) -> bool:
    with suppress(OSError):
        stat = os.lstat(os.path.join(top, path))
        return max(stat.st_mtime, stat.st_ctime) >= seconds  # Moving a file changes only its ctime.
    return False


def _list_differing_paths(store: Store, base: str | None, commit: str | None) -> list[str]:
    if base == commit:
        return []
    location = store.location
    old_tree = store.find_tree(base) if base else program.hash_empty_tree(location)
    new_tree = store.find_tree(commit) if commit else program.hash_empty_tree(location)
    options = ("-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
    command = ("--no-replace-objects", "diff-tree", *options, old_tree, new_tree, "--")
    listing = program.output(location, *command)
    return sorted(set(program.split_fields(listing)))


def _differs(change: Change, *, by_content: bool) -> bool:
    _, before, after = change
    if before is None or after is None:
        return before is not after
    if before.is_executable != after.is_executable:
        return True
    if not by_content:
        return before.id != after.id
    try:
        return before.read() != after.read()
    except Unavailable:
        return True


def _open_file(source: Source, path: str) -> File | None:
    node = source.node(path)
    if node is None or node.kind == "folder":
        return None
    if node.kind == "file":
        return File(node.id, partial(source.read, path), node.is_executable)
    try:
        target, target_node = resolve(source, path)
    except OutsideRepository:
        target, target_node = path, None
    if target_node is None:
        message = f"{printable(path)} is a link that leads to no file of the repository"
        return _make_unavailable(node.id, message, "put the file itself there")
    if target_node.kind == "folder":
        return File(node.id, partial(source.read, path), leads_to_folder=True)
    return File(node.id, partial(source.read, target))


def _find_submodule_commit(source: Committed, path: str) -> str | None:
    item = source.item(path)
    return item.id if item and item.mode == SUBMODULE else None


def _describe_absent_submodule(path: str, commit: str) -> Change:
    message = f"{printable(path)} is a submodule whose commits this worktree lacks"
    hint = "run `git submodule update --init --recursive`, and `git fetch` inside it"
    return Change(path, None, _make_unavailable(commit, message, hint))


def _describe_removed_submodule(path: str, commit: str) -> Change:
    return Change(path, File(commit, lambda: f"Subproject commit {commit}\n".encode()), None)


def _make_unavailable(object_id: str, message: str, hint: str) -> File:
    def read() -> bytes:
        raise Unavailable(Code.UNREADABLE_FILE, message, hint)

    return File(object_id, read)


def _look_inside(wanted: Wanted, folder: str) -> Wanted:
    return lambda path: wanted(f"{folder}/{path}")


def _move_under(folder: str, changes: Iterable[Change]) -> Iterator[Change]:
    """Name a nested repository's changes, and their errors, as the outer repository would."""

    def read(file: File) -> bytes:
        try:
            return file.read()
        except Unavailable as error:
            message = f"in {printable(folder)}, {error.message}"
            raise Unavailable(error.code, message, error.hint) from None

    def move(file: File | None) -> File | None:
        return file._replace(read=partial(read, file)) if file else None

    for path, before, after in changes:
        yield Change(f"{folder}/{path}", move(before), move(after))
