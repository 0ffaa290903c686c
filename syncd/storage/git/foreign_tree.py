"""The files of a fetched commit, as they are stored. Nothing about them is trusted."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.location import Location
from syncd.core.definitions.source import READ_LIMIT, Node, Search, list_parents
from syncd.storage.git import program
from syncd.storage.git.cat_file import CatFile
from syncd.storage.git.objects import FOLDER, LINK, SUBMODULE

MOST_LISTED_FILES = 100_000
MOST_READ_BYTES = 64 * 2**20

_CHUNK_BYTES = 2**16
_SMALLER = "keep the library in a repository of its own"


class ForeignTree:
    """A source of definitions. It knows each file's size before it reads any."""

    def __init__(self, scratch: Location, commit: str) -> None:
        self.commit = commit
        self.sizes: dict[str, int] = {}
        self.submodules: list[str] = []
        self._nodes: dict[str, Node] = {}
        self._folders: dict[str, dict[str, Node]] = defaultdict(dict)
        self._contents: dict[str, bytes] = {}
        self._bytes_read = 0
        self._objects = CatFile(scratch)
        for row in _list_tree(scratch, commit):
            self._add_row(row)

    def close(self) -> None:
        self._objects.close()

    def node(self, path: str) -> Node | None:
        if path in self._folders:
            return Node("folder", "")
        return self._nodes.get(path)

    def files(self, folder: str) -> dict[str, Node]:
        return dict(self._folders.get(folder, {}))

    def find(self, search: Search) -> list[str]:
        return sorted(
            path
            for path, node in self._nodes.items()
            if search.takes(path, is_file=node.kind == "file")
            and all(map(search.enters, list_parents(path)))
        )

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        node = self._nodes.get(path)
        if node is None:
            return b""
        if self.sizes[path] > limit:
            return bytes(limit + 1)
        if node.id not in self._contents:
            self._bytes_read += self.sizes[path]
            if self._bytes_read > MOST_READ_BYTES:
                message = f"its definitions take over {MOST_READ_BYTES // 2**20} MiB to read"
                raise Refusal(Code.TOO_LARGE, f"the library is too large: {message}", _SMALLER)
            found = self._objects.read(node.id, limit)
            if found is None:
                raise _explain_damage()
            self._contents[node.id] = found.content
        return self._contents[node.id]

    def _add_row(self, row: str) -> None:
        header, _, path = row.partition("\t")
        octal_mode, _, blob, size = header.split()
        mode = int(octal_mode, 8)
        if mode == FOLDER:
            return
        if mode == SUBMODULE:
            self.submodules.append(path)
            return
        if not size.isdigit():
            raise _explain_damage()
        node = Node("file", blob, is_executable=bool(mode & stat.S_IXUSR))
        if mode == LINK:
            node = Node("link", blob)
        self._nodes[path] = node
        self.sizes[path] = int(size)
        for folder in ("", *list_parents(path)):
            self._folders[folder][path] = node


def _list_tree(scratch: Location, commit: str) -> Iterator[str]:
    """Yield a row for each file and folder. A few trees can name billions, so they are counted."""
    child = program.start(scratch, "ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit)
    assert child.stdout
    with child:
        count = 0
        rest = b""
        for chunk in iter(partial(child.stdout.read, _CHUNK_BYTES), b""):
            *rows, rest = (rest + chunk).split(b"\0")
            count += len(rows)
            if count > MOST_LISTED_FILES:
                child.kill()
                message = (
                    f"the library's repository has over {MOST_LISTED_FILES:,} files and folders"
                )
                raise Refusal(Code.TOO_LARGE, message, _SMALLER)
            yield from map(os.fsdecode, rows)
    if child.returncode:
        raise _explain_damage()


def _explain_damage() -> Fault:
    return Fault(Code.REMOTE_FAILED, "git cannot read the commit that it fetched", "try again")
