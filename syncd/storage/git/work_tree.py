"""Looks at the work tree, and gives each uncommitted file the version that `git add` would."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from syncd.base import files
from syncd.base.location import Location
from syncd.base.together import Task
from syncd.base.writable import explain_read_only
from syncd.storage.git import program
from syncd.storage.git.status import PLAIN_INDEX, list_marked_files
from syncd.storage.git.store import Store
from syncd.storage.git.versions import LARGEST_TEXT, Version, get_blob, get_mode, make_version

_STATUS = (
    "status",
    "--porcelain=v2",
    "-z",
    "--untracked-files=all",
    "--no-renames",
    "--ignore-submodules=dirty",
)
_SUBMODULE = "160000"
_FEWEST_TO_PACK = 200
_PLAIN_INDEX = [*PLAIN_INDEX, *program.config_options("core.safecrlf=false")]


class WorkTree(NamedTuple):
    """A work tree at one moment: its commit, and the files that may differ from that."""

    commit: str | None
    branch: str | None
    merging: list[str]  # The other parents of a merge that is not committed yet.
    files: dict[str, Version]
    untracked: list[str]


def inspect_work_tree(store: Store, meanwhile: Callable[[], None] | None = None) -> WorkTree:
    """Describe the work tree. The content of tracked files is kept as blobs, to be put back.

    `meanwhile` is called while git looks, which in a large work tree is a long wait.
    """
    location = store.location
    head = store.head()
    status = Task(lambda: _read_status(location))
    hidden = Task(lambda: _list_hidden_files(location))
    if meanwhile:
        meanwhile()
    staged, edited, untracked = status.wait()
    edited |= hidden.wait()
    versions = staged | dict.fromkeys(edited) | _store_blobs(location, edited)
    versions |= _hash_untracked(location, untracked)
    merging = files.read(os.path.join(location.git_dir, "MERGE_HEAD")) or b""
    return WorkTree(head.commit, head.branch, merging.decode().split(), versions, untracked)


def keep_contents(location: Location, untracked: Collection[str]) -> None:
    """Keep the content of these untracked files as blobs, unless it is large."""
    small = [file for file in untracked if _is_small(os.path.join(location.top, file))]
    _store_blobs(location, dict.fromkeys(small))


def keep_versions(store: Store, untracked: Mapping[str, Version]) -> None:
    """Like `keep_contents`, for files that are hashed already. Many go into a pack, for speed."""
    packed: set[str] = set()
    if len(untracked) >= _FEWEST_TO_PACK:
        from syncd.storage.git.many_blobs import pack_files

        with contextlib.suppress(OSError):  # git says what is wrong, if it matters.
            packed = pack_files(store, untracked)
    keep_contents(store.location, untracked.keys() - packed)


def write_tree(location: Location, versions: Mapping[str, Version]) -> str:
    """Write a tree that has only these files, for `git restore --source`."""
    with _open_scratch_index(location) as index:
        index.set_entries(versions)
        return index.run("write-tree").decode().strip()


class _ScratchIndex:
    """A staging area of syncd's own. In it, git applies the user's filters, line ends and modes."""

    def __init__(self, location: Location, file: str) -> None:
        self.location = location
        self.file = file

    def run(self, *arguments: str, lines: Collection[str] = ()) -> bytes:
        return program.output(
            self.location,
            *_PLAIN_INDEX,
            *arguments,
            extra={"GIT_INDEX_FILE": self.file},
            given=program.join_fields(lines),
        )

    def set_entries(self, versions: Mapping[str, Version]) -> None:
        lines = [
            f"{get_mode(version)} {get_blob(version)}\t{file}"
            for file, version in versions.items()
            if version
        ]
        if lines:
            self.run("update-index", "-z", "--index-info", lines=lines)

    def hash_files(self, names: Collection[str], *options: str) -> dict[str, Version]:
        update = ("update-index", "--add", "--remove", "--replace", *options, "-z", "--stdin")
        self.run(*update, lines=names)
        versions = {}
        for line in program.split_fields(self.run("ls-files", "--stage", "-z")):
            entry, _, file = line.partition("\t")
            mode, blob, _stage = entry.split()
            versions[file] = make_version(mode, blob)
        return {file: versions.get(file) for file in names}


@contextlib.contextmanager
def _open_scratch_index(location: Location) -> Iterator[_ScratchIndex]:
    import tempfile  # It is slow to load, and a clean work tree has no use for it.

    with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
        yield _ScratchIndex(location, os.path.join(folder, "index"))


def _read_status(location: Location) -> tuple[dict[str, Version], dict[str, Version], list[str]]:
    """Return the files that are as staged, those edited since, and the untracked ones.

    The first two come with their staged versions.
    """
    staged: dict[str, Version] = {}
    edited: dict[str, Version] = {}
    untracked = []
    for line in program.split_fields(program.output(location, *_STATUS)):
        if line.startswith("? "):
            untracked.append(line[2:])
        elif line.startswith("u "):
            *_, our_blob, _their_blob, file = line.split(" ", 10)
            edited[file] = make_version(line.split()[4], our_blob)
        elif line.startswith("1 "):
            _, status, _, _, mode, _, _, blob, file = line.split(" ", 8)
            # A submodule that lags behind after a merge is nobody's edit.
            is_as_staged = status.endswith(".") or mode == _SUBMODULE
            (staged if is_as_staged else edited)[file] = make_version(mode, blob)
    return staged, edited, [file for file in untracked if _is_readable(location, file)]


def _list_hidden_files(location: Location) -> dict[str, Version]:
    """Return the files that `git status` was told to pass over."""
    return {
        file.path: make_version(file.mode, file.blob)
        for file in list_marked_files(location)
        if not file.is_skipped or _is_readable(location, file.path)
    }


def _store_blobs(location: Location, staged: Mapping[str, Version]) -> dict[str, Version]:
    present = {file: version for file, version in staged.items() if _is_file(location, file)}
    if not present:
        return {}
    with _open_scratch_index(location) as index:
        # With core.fileMode off, or CRLF already committed, git goes by what is staged.
        index.set_entries(present)
        if explain_read_only(location):
            return index.hash_files(present, "--info-only")  # `status` must work there too.
        return index.hash_files(present)


def _hash_untracked(location: Location, untracked: list[str]) -> dict[str, Version]:
    """Hash files without keeping their content, which may be huge or secret."""
    if not untracked:
        return {}
    import shutil

    # The last index is kept, as git then reads only the files that have changed since.
    last_index = location.worktree_path("local", "untracked")
    with _open_scratch_index(location) as index:
        content = files.read(last_index, files.ANY_SIZE) or b""
        entries = int.from_bytes(content[8:12])  # It is begun anew once most of them are gone.
        if content.startswith(b"DIRC") and entries <= 2 * len(untracked):
            shutil.copy2(last_index, index.file)
        versions = index.hash_files(untracked, "--info-only")
        with contextlib.suppress(OSError):
            _keep_index(index.file, last_index, content)
    return versions


def _keep_index(index: str, destination: str, old_content: bytes) -> None:
    import shutil

    content = files.read(index, files.ANY_SIZE)
    if content and content != old_content:
        files.replace(destination, content)
        shutil.copystat(index, destination)  # By its time, git knows which entries to doubt.


def _is_file(location: Location, file: str) -> bool:
    path = os.path.join(location.top, file)
    is_behind_link = os.path.realpath(os.path.dirname(path)) != os.path.dirname(path)
    return not is_behind_link and (os.path.islink(path) or os.path.isfile(path))


def _is_readable(location: Location, file: str) -> bool:
    path = os.path.join(location.top, file)
    return os.path.islink(path) or (os.path.isfile(path) and os.access(path, os.R_OK))


def _is_small(path: str) -> bool:
    return os.path.lexists(path) and os.lstat(path).st_size <= LARGEST_TEXT
