"""Reads files of the work tree from disk."""

import os
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.core.definitions.source import Node, Oversized
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.storage.git import program
from syncd.storage.git.filters import Filters, require_content
from syncd.storage.git.status import list_tracked
from syncd.storage.git.store import Store

# A file's node, and a function that reads it up to a limit. None is no file.
Loaded = tuple[Node, Callable[[int], bytes]] | None


class Disk:
    """Some paths of the work tree, whatever git thinks of them."""

    def __init__(self, store: Store, paths: Collection[str]) -> None:
        self._store = store
        self.filters = Filters(store, paths)

    def load(self, path: str) -> Loaded:
        file = os.path.join(self._store.location.top, path)
        folder = os.path.dirname(file)
        # A folder that was replaced by a link must not be read through, as that may lead anywhere.
        if os.path.realpath(folder) != os.path.normpath(folder):
            return None
        with _explain_os_error(path):
            try:
                mode = os.lstat(file).st_mode
                if stat.S_ISLNK(mode):
                    target = os.fsencode(os.readlink(file))
                    return Node("link", self._store.hash_blob(target)), lambda _: target
                if not stat.S_ISREG(mode):
                    return None
                start = _read_start(file, MAX_FILE_BYTES)
            except (FileNotFoundError, NotADirectoryError):
                return None

        def read(limit: int) -> bytes:
            with _explain_os_error(path):
                content = start if len(start) <= MAX_FILE_BYTES else _read_if_within(file, limit)
            if len(content) > limit:
                return Oversized.over(limit)
            require_content(path, content)
            return self.filters.find_conversion(path).to_utf8(content)

        return Node("file", self._hash(path, start), self._is_executable(path, mode)), read

    def _is_executable(self, path: str, mode: int) -> bool:
        if self._staged_modes is not None:
            mode = self._staged_modes.get(path, 0)
        return bool(mode & stat.S_IXUSR)

    @cached_property
    def _staged_modes(self) -> dict[str, int] | None:
        """The staged modes, if git is set to ignore those on disk."""
        setting = self._store.setting("core.fileMode")[-1:]
        if setting and setting[0].lower() in ("false", "no", "off", "0"):
            return list_tracked(self._store.location)
        return None

    def _hash(self, path: str, start: bytes) -> str:
        """Return the id that a file will have once it is committed, or else that of its bytes.

        The id keys a cache, so it comes from the very bytes that were read wherever it can.
        """
        conversion = self.filters.find_conversion(path)
        is_plain = b"\r\n" not in start and len(start) <= MAX_FILE_BYTES
        if is_plain and not (conversion.filter == "lfs" or conversion.encoding):
            return self._store.hash_blob(start)
        if conversion.filter or conversion.encoding:  # libgit2 applies neither.
            return program.output(self._store.location, "hash-object", "--", path).decode().strip()
        return self._store.hash_file(path)


def _read_if_within(file: str, limit: int) -> bytes:
    size = os.path.getsize(file)
    return Oversized.over(limit) if size > limit else _read_start(file, limit)


def _read_start(file: str, limit: int) -> bytes:
    with open(file, "rb") as stream:
        return stream.read(limit + 1)


@contextmanager
def _explain_os_error(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"cannot read {path}: {error.strerror}"
        raise Fault(Code.UNREADABLE_FILE, message, "check its permissions") from None
