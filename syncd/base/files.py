"""Reads files, and writes them whole or not at all."""

import contextlib
import os
import stat
import time
from collections.abc import Callable, Iterator

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.git_folders import search_upward
from syncd.base.location import make_location

LARGEST_READ = 256 * 2**20  # No input may be larger. A file of cases may be as large.
ANY_SIZE = -1  # The limit for git's own files, which grow with the repository.

_DEFAULT_MODE = 0o666
_PRIVATE_MODE = 0o600
_LONGEST_DRAFT_SECONDS = 3600


def resolve_inside(top: str, path: str) -> str:
    """Return the real, absolute form of a path in the work tree at `top`.

    Refuses one that leads out of it: a cloned repository's links must not steer a write elsewhere.
    """
    real = os.path.realpath(os.path.join(top, path))
    is_outside = os.path.commonpath([top, real]) != top
    if is_outside or ".git" in os.path.relpath(real, top).split(os.sep):
        message = f"{path} leads out of the work tree"
        raise Refusal(Code.OUTSIDE_REPOSITORY, message, "replace the link with a real one")
    return real


def create(file: str, content: bytes, mode: int = _DEFAULT_MODE) -> bool:
    """Write a file unless it exists, and return whether it was written."""

    def link(draft: str) -> bool:
        try:
            os.link(draft, file)
        except OSError:
            if os.path.lexists(file):
                return False
            # Some file systems have no hard links.
            os.replace(draft, file)
        return True

    return _put_in_place(file, content, mode, link)


def replace(file: str, content: bytes, mode: int | None = None) -> None:
    """Write a file. One that exists keeps its mode, unless `mode` is given."""
    keeps_mode = mode is None and os.path.exists(file)
    if keeps_mode:
        # The draft of a private file must not be readable while it is written.
        mode = _PRIVATE_MODE

    def rename(draft: str) -> bool:
        if keeps_mode:
            os.chmod(draft, stat.S_IMODE(os.stat(file).st_mode))
        os.replace(draft, file)
        return True

    _put_in_place(file, content, mode or _DEFAULT_MODE, rename)


def read(file: str, limit: int | None = None) -> bytes | None:
    """Return a file's content, or its first `limit` bytes. None if there is no such file.

    With no `limit`, a file of over LARGEST_READ bytes is refused before it is loaded.
    """
    try:
        with open(file, "rb") as stream:
            if limit is None and os.fstat(stream.fileno()).st_size > LARGEST_READ:
                message = f"cannot read {file}: it is larger than {LARGEST_READ // 2**20} MiB"
                raise Refusal(Code.TOO_LARGE, message, "shorten it, or move it away")
            return stream.read(limit)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def remove_older_than(folder: str, seconds: float) -> None:
    """Remove the files in a folder that are older than that, as far as it can be done."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):  # Another process may be at the same job.
                if time.time() - entry.stat().st_mtime > seconds:
                    os.unlink(entry.path)


@contextlib.contextmanager
def _write_draft(folder: str, content: bytes, mode: int) -> Iterator[str]:
    """Write a temporary file in `folder`, yield its path, and remove it if it is still there."""
    draft = os.path.join(folder, f".syncd-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        yield draft
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def _put_in_place(file: str, content: bytes, mode: int, move: Callable[[str], bool]) -> bool:
    """Write a draft, and have `move` make it the file. Return what `move` does."""
    folder = os.path.dirname(file)
    os.makedirs(folder, exist_ok=True)
    # The git directory may be read-only, full or on another mount. The second try tells the rest.
    with contextlib.suppress(OSError):
        drafts = _find_folder_for_drafts(folder)
        if drafts:
            with _write_draft(drafts, content, mode) as draft:
                return move(draft)
    with _write_draft(folder, content, mode) as draft:
        return move(draft)


def _find_folder_for_drafts(folder: str) -> str | None:
    """Return a folder in the git directory, where a killed process's draft cannot be committed."""
    if ".git" in folder.split(os.sep):
        return None
    found = search_upward(folder)
    if found is None:
        return None
    location = make_location(*found)
    if not os.path.isdir(location.clone_path()):
        return None  # It is some other repository, such as one of a user's dotfiles.
    drafts = location.clone_path("drafts")
    os.makedirs(drafts, exist_ok=True)
    remove_older_than(drafts, _LONGEST_DRAFT_SECONDS)
    # A file takes its group from the folder that it was made in.
    here, there = os.stat(folder), os.stat(drafts)
    return drafts if (here.st_dev, here.st_gid) == (there.st_dev, there.st_gid) else None
