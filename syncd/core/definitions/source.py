"""A set of files to read definitions from: a commit, the staging area or the work tree."""

import posixpath
from typing import Literal, NamedTuple, Protocol

_MOST_LINKS = 16


class Node(NamedTuple):
    kind: Literal["file", "link", "folder"]
    id: str  # equal ids mean equal content


class Source(Protocol):
    def node(self, path: str) -> Node | None:
        """What is at `path`, following no link."""

    def files(self, folder: str) -> dict[str, Node]:
        """The files and links at any depth under `folder`, by their paths from the top."""

    def read(self, path: str) -> bytes:
        """A file's content, or a link's target."""


class OutsideRepository(Exception):
    pass


def resolve(source: Source, path: str) -> tuple[str, Node | None]:
    """Follows links the way a file system would, but never out of the repository."""
    if _is_absolute(path):
        raise OutsideRepository
    waiting = path.replace("\\", "/").split("/")[::-1]
    here: list[str] = []
    links = 0
    while waiting:
        part = waiting.pop()
        if part == "..":
            if not here:
                raise OutsideRepository
            here.pop()
        elif part not in ("", "."):
            here.append(part)
            node = source.node("/".join(here))
            if node and node.kind == "link":
                target = source.read("/".join(here)).decode(errors="replace")
                if _is_absolute(target):
                    raise OutsideRepository
                if (links := links + 1) > _MOST_LINKS:
                    return path, None
                here.pop()
                waiting += target.split("/")[::-1]
    resolved = "/".join(here)
    return resolved, source.node(resolved)


def under(folder: str, *names: str) -> str:
    return posixpath.normpath(posixpath.join(folder, *names))


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\")) or path[1:3] in (":/", ":\\")
