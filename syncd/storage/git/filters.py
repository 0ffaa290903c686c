"""A file's real content, where git stores something else: a pointer to Git LFS, or ciphertext."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.location import Location
from syncd.base.wording import printable
from syncd.core.definitions.source import Oversized, Unavailable
from syncd.storage.git import program
from syncd.storage.git.sizes import TooLarge
from syncd.storage.git.store import Store

LONGEST_POINTER = 1024
# A user who skips LFS files at checkout still needs the few that a gate or a suite reads.
FETCH_FROM_LFS = {"GIT_LFS_SKIP_SMUDGE": "0"}

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\s+(?:ext-.*\s+)*oid \S+\s+size (\d+)\s*"
)
_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")


class Conversion(NamedTuple):
    """What git's attributes do to a file between the repository and the work tree."""

    filter: str | None = None
    has_ident: bool = False
    encoding: str | None = None

    @property
    def may_lose_text(self) -> bool:
        """Whether git may store two different files as one blob."""
        return self.has_ident or self.filter not in (None, "lfs")

    def to_utf8(self, content: bytes) -> bytes:
        """Recode a file of the work tree. One that is not in its encoding stays as it is."""
        if self.encoding:
            with suppress(LookupError, UnicodeError):
                return content.decode(self.encoding.upper().removesuffix("-BOM")).encode()
        return content


class Filters:
    """Reads the blobs of some paths as a checkout would write them.

    It follows `attribute_files`, which has a commit's `.gitattributes` by path, or else those of
    the work tree.
    """

    def __init__(
        self,
        store: Store,
        paths: Collection[str],
        attribute_files: Mapping[str, bytes] | None = None,
    ) -> None:
        self._store = store
        self._paths = paths
        self._attribute_files = attribute_files

    def find_conversion(self, path: str) -> Conversion:
        return self._conversions.get(path, Conversion())

    def read(self, path: str, blob: str, limit: int, *, expands_ident: bool = False) -> bytes:
        """Return a file's content, or over `limit` bytes if it is larger. Raises Unavailable."""
        content = read_blob(self._store, blob, limit)
        if len(content) > limit or _find_lfs_size(content) > limit:
            return Oversized.over(limit)
        conversion = self.find_conversion(path)
        if conversion.filter or (expands_ident and conversion.has_ident):
            content = conversion.to_utf8(self._smudge(path, blob, is_lfs=is_pointer(content)))
        require_content(path, content)
        return content

    @cached_property
    def _conversions(self) -> dict[str, Conversion]:
        if not self._paths:
            return {}
        with self._lay_out_attributes() as (location, environment):
            return _read_conversions(location, self._paths, environment)

    def _smudge(self, path: str, blob: str, *, is_lfs: bool) -> bytes:
        command = ("cat-file", "--filters", f"--path={path}", blob)
        top = self._store.location
        if _read_conversions(top, [path], {}).get(path) == self.find_conversion(path):
            # The filter may be a script in the work tree.
            result = program.attempt(top, *command, extra=FETCH_FROM_LFS)
        else:
            with self._lay_out_attributes() as (location, environment):
                result = program.attempt(location, *command, extra=environment | FETCH_FROM_LFS)

        # Unless a filter is `required`, git reports its failure and goes on without it.
        lines = result.stderr.decode(errors="replace").splitlines()
        errors = [line for line in lines if line.startswith(("error: ", "fatal: "))]
        if not (result.returncode or errors):
            return result.stdout
        if is_lfs:
            raise explain_pointer(path)
        reason = errors[0].partition(": ")[2] if errors else "git gave no reason"
        raise Unavailable(
            Code.UNREADABLE_FILE,
            f"{printable(path)} cannot be read through its filter: {reason}",
            f"mend filter.{self.find_conversion(path).filter} in git's config",
        )

    @contextmanager
    def _lay_out_attributes(self) -> Iterator[tuple[Location, dict[str, str]]]:
        """Yield a work tree that has the attributes, and the environment to use it with."""
        location = self._store.location
        if self._attribute_files is None:
            yield location, {}
            return
        # Only from 2.40 can git read attributes from a commit.
        import tempfile  # It is slow to load, and few repositories have filters.

        with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
            top = os.path.realpath(os.path.join(folder, "root"))
            os.mkdir(top)
            for name, content in self._attribute_files.items():
                file = files.resolve_inside(top, name)
                os.makedirs(os.path.dirname(file), exist_ok=True)
                with open(file, "wb") as stream:
                    stream.write(content)
            yield location._replace(top=top), {"GIT_INDEX_FILE": os.path.join(folder, "index")}


def read_blob(store: Store, blob: str, limit: int) -> bytes:
    """Return a blob as git stores it. As with a file on disk, a length over `limit` is too much."""
    try:
        return store.read(blob, limit)
    except TooLarge:
        return Oversized.over(limit)


def read_local_attributes(store: Store) -> bytes:
    """Return the attributes that the user has set outside any commit."""
    config_home = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    choices = [os.path.join(config_home, "git/attributes"), *store.setting("core.attributesFile")]
    users_file = os.path.join(store.location.top, os.path.expanduser(choices[-1]))
    clones_file = os.path.join(store.location.common_dir, "info", "attributes")
    attributes = b""
    for file in (users_file, clones_file):
        with suppress(OSError):  # git too goes on without a file that it cannot open.
            attributes += files.read(file) or b""
    return attributes


def may_set_filter(attributes: bytes) -> bool:
    return b"filter" in attributes or b"ident" in attributes


def is_pointer(content: bytes) -> bool:
    return _find_lfs_size(content) >= 0


def require_content(path: str, content: bytes) -> None:
    if is_pointer(content):
        raise explain_pointer(path)


def explain_pointer(path: str) -> Unavailable:
    return Unavailable(
        Code.UNREADABLE_FILE,
        f"{printable(path)} is in Git LFS, and this clone has only its pointer",
        "install git-lfs, then run `git lfs install` and `git lfs pull`",
    )


def _find_lfs_size(content: bytes) -> int:
    """Return the size of the file that a pointer stands for, or -1 if this is no pointer."""
    match = _POINTER.fullmatch(content) if len(content) < LONGEST_POINTER else None
    return int(match[1]) if match else -1


def _read_conversions(
    location: Location, paths: Collection[str], environment: Mapping[str, str]
) -> dict[str, Conversion]:
    command = ("check-attr", "--stdin", "-z", *_ATTRIBUTES)
    listing = program.output(
        location, *command, given=program.join_fields(paths), extra=environment
    )
    fields = program.split_fields(listing)  # A path, an attribute and its value, over and over.
    values = [None if value in ("unspecified", "unset") else value for value in fields[2::3]]
    rows = zip(fields[::9], values[::3], values[1::3], values[2::3], strict=True)
    return {path: Conversion(name, bool(ident), encoding) for path, name, ident, encoding in rows}
