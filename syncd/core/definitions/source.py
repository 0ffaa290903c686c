"""A set of files to read definitions from: a commit, the staging area or the work tree."""

import posixpath
from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

from syncd.base.errors import Fault

READ_LIMIT = 64 * 2**20
_MAX_LINKS = 16


class Node(NamedTuple):
    kind: Literal["file", "link", "folder"]
    id: str  # Equal ids mean equal content.
    is_executable: bool = False


class Search(Protocol):
    """What to look for in a source that may have a great many files."""

    def enters(self, folder: str) -> bool: ...

    def takes(self, path: str, *, is_file: bool) -> bool:
        """Return whether to list a file, or else a link or a submodule."""

    def recall(self, folder: str, tree: str, search: Callable[[], list[str]]) -> list[str]:
        """Return what was found before in a folder with this content, or else call `search`."""


class Source(Protocol):
    def node(self, path: str) -> Node | None:
        """Return what is at `path`, following no link."""

    def files(self, folder: str) -> dict[str, Node]:
        """Return the files and links at any depth under `folder`, by their paths from the top."""

    def find(self, search: Search) -> list[str]:
        """Return the paths that a search takes, in order, following no link."""

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        """Return a file's content, or a link's target. Raises Unavailable.

        A file of over `limit` bytes is not read, and comes as `Oversized`.
        """


class Oversized(bytes):
    """Stands for content that is too large to read. It is short, but `len` is over a limit."""

    length: int

    @classmethod
    def over(cls, limit: int) -> "Oversized":
        content = cls(b"(too large to show)")
        content.length = limit + 1
        return content

    def __len__(self) -> int:
        return self.length


class Unavailable(Fault):
    """A file is there, but this clone cannot get its content, as from Git LFS."""


class OutsideRepository(Exception):
    """A path, or a link on its way, leads out of the repository."""


def resolve(source: Source, path: str) -> tuple[str, Node | None]:
    """Follow links as a file system would. Return the real path, and what is there.

    Raises OutsideRepository.
    """
    if _is_absolute(path):
        raise OutsideRepository
    remaining = path.replace("\\", "/").split("/")[::-1]
    parts: list[str] = []
    links = 0
    while remaining:
        part = remaining.pop()
        if part == "..":
            if not parts:
                raise OutsideRepository
            parts.pop()
        elif part not in ("", "."):
            target = _read_link(source, "/".join([*parts, part]))
            if target is None:
                parts.append(part)
                continue
            links += 1
            if links > _MAX_LINKS:
                return path, None
            remaining += target.split("/")[::-1]
    real_path = "/".join(parts)
    return real_path, source.node(real_path)


def find_file_id(source: Source, path: str, node: Node) -> str | None:
    """Return the id of the file that a node is or links to. Raises OutsideRepository."""
    target = resolve(source, path)[1] if node.kind == "link" else node
    return target.id if target and target.kind == "file" else None


def join_path(folder: str, *names: str) -> str:
    return posixpath.normpath(posixpath.join(folder, *names))


def list_parents(path: str) -> list[str]:
    return [path[:position] for position, character in enumerate(path) if character == "/"]


def _read_link(source: Source, path: str) -> str | None:
    node = source.node(path)
    if node is None or node.kind != "link":
        return None
    target = source.read(path).decode(errors="replace")
    if _is_absolute(target):
        raise OutsideRepository
    return target


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\")) or path[1:3] in (":/", ":\\")
