"""Keeps the files that a subject wrote in its transcript, and puts them back to grade them."""

import base64
import os
import posixpath
import re
import stat
from collections.abc import Collection, Sequence
from typing import NamedTuple, NoReturn

from syncd.base.wording import counted, printable
from syncd.core.definitions.layout import compile_file_patterns
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.source import join_path
from syncd.core.formats.media import is_media_name
from syncd.effects.secrets import Masker
from syncd.grading.shown_work import TOO_LARGE, TOO_MANY, decode_text_file
from syncd.storage.records.transcripts import Transcript, WrittenFile

_MOST_BYTES = 2**20
_MOST_OWN_FILES = 1_000
_MOST_CLUTTER_FILES = 200
_TOOL_FOLDERS = {".git", ".hg", ".venv", ".tox", ".cache", ".npm", "node_modules", "site-packages"}
# A virtual environment or a cache has one of these at its top, whatever it is called.
_MARKS_OF_A_TOOL_FOLDER = ("pyvenv.cfg", "CACHEDIR.TAG")
_LEADS_OUTSIDE = re.compile(r"^(?:/|\.\.?(?:/|$))|[\\\0]")
_BASE64 = re.compile(r"(?>(?:[A-Za-z0-9+/]{4})*)(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


class FileStatus(NamedTuple):
    mode: int
    size: int
    mtime_ns: int
    ctime_ns: int  # Unlike the other time, a subject's `cp -p` cannot set it back.


Listing = dict[str, FileStatus]


class FileChanges(NamedTuple):
    written: dict[str, WrittenFile]
    removed: list[str]


def list_files(folder: str, *, is_repository: bool = False) -> Listing:
    """List all that is under a folder. A link counts as a file, also one to a folder."""
    listing = {}
    for parent, subfolders, names in os.walk(folder, onerror=_raise):
        if is_repository and parent == folder and ".git" in subfolders:
            subfolders.remove(".git")
        links = [name for name in subfolders if os.path.islink(os.path.join(parent, name))]
        for name in names + links:
            file = os.path.join(parent, name)
            status = os.lstat(file)
            relative = os.path.relpath(file, folder).replace(os.sep, "/")
            listing[relative] = FileStatus(
                status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            )
    return listing


def collect_file_changes(
    folder: str,
    before: Listing,
    mask: Masker,
    clutter_patterns: Sequence[str] = (),
    *,
    is_repository: bool = False,
) -> FileChanges:
    """Read the files that are new or changed, as far as a transcript has room for them.

    The subject's own work gets the room first, and in that what a judge can read.
    """
    after = list_files(folder, is_repository=is_repository)
    changed = [name for name in after if after[name] != before.get(name)]
    changed.sort(key=lambda name: (is_media_name(name), name.count("/"), name))
    # A change to a file that the case gave is work, wherever that file lies.
    clutter = find_clutter(after) - before.keys()
    is_listed = compile_file_patterns(list(clutter_patterns))
    # After a pattern that matches everything, only a `!` of the user's leaves a file out.
    is_not_excepted = compile_file_patterns(["*", *clutter_patterns])
    if is_listed and is_not_excepted:
        clutter = {*filter(is_not_excepted, clutter), *filter(is_listed, changed)}
    own_names = [name for name in changed if name not in clutter]
    clutter_names = [name for name in changed if name in clutter]

    written = {}
    room = _MOST_BYTES
    for name in own_names[:_MOST_OWN_FILES] + clutter_names[:_MOST_CLUTTER_FILES]:
        file = _keep_file(folder, name, after[name], room, mask)
        if file.omitted is None:
            room -= after[name].size
        written[printable(name)] = file.replace(clutter=name in clutter)
    written |= _summarise_rest(own_names[_MOST_OWN_FILES:], clutter_names[_MOST_CLUTTER_FILES:])
    return FileChanges(written, removed=sorted(before.keys() - after.keys()))


def find_clutter(names: Collection[str]) -> set[str]:
    """Return the files that tools made for themselves: by-products, caches and dependencies."""
    marks = [name for name in names if posixpath.basename(name) in _MARKS_OF_A_TOOL_FOLDER]
    marked_folders = tuple(posixpath.dirname(mark) + "/" for mark in marks)
    return {
        name
        for name in names
        if is_by_product(name)
        or name.startswith(marked_folders)
        or not _TOOL_FOLDERS.isdisjoint(name.split("/")[:-1])
    }


def is_well_formed(file: WrittenFile) -> bool:
    """Return whether a fetched transcript's file has content, or says why it has none."""
    if not all(isinstance(value, str) for value in file.extra.values()):
        return False
    if file.base64 is not None:
        return _BASE64.fullmatch(file.base64) is not None
    return file.text is not None or file.omitted is not None


def can_restore_files(transcript: Transcript) -> bool:
    files = transcript.written_files
    if transcript.changed_git or any(file.omitted is not None for file in files.values()):
        return False
    # A fetched transcript is anyone's work, and must not name a place outside the folder.
    names = [*files, *(transcript.removed or ())]
    return all(name == join_path(name) and not _LEADS_OUTSIDE.search(name) for name in names)


def restore_files(folder: str, transcript: Transcript) -> None:
    for name in transcript.removed or ():
        file = os.path.join(folder, name)
        if os.path.isfile(file):
            os.unlink(file)
    for name, written in transcript.written_files.items():
        file = make_parents(folder, name)
        with open(file, "wb") as stream:
            stream.write(_decode_content(written))
        os.chmod(file, 0o755 if written.executable else 0o644)


def make_parents(folder: str, name: str) -> str:
    """Create the folders that lead to `name` under `folder`, and return the file's path."""
    file = os.path.join(folder, name)
    os.makedirs(os.path.dirname(file), exist_ok=True)
    return file


def _raise(error: OSError) -> NoReturn:
    """Keep `os.walk` from passing over a folder that it cannot read."""
    raise error


def _keep_file(folder: str, name: str, status: FileStatus, room: int, mask: Masker) -> WrittenFile:
    file = os.path.join(folder, name)
    if stat.S_ISLNK(status.mode):
        return WrittenFile(omitted="it is a link", link=printable(os.readlink(file)))
    if status.size > room:
        return WrittenFile(omitted=TOO_LARGE)
    if not _is_plain_file(name, status):
        return WrittenFile(omitted="it is not a plain file")
    return _read_file(file, mask).replace(executable=bool(status.mode & stat.S_IXUSR))


def _summarise_rest(own: list[str], clutter: list[str]) -> dict[str, WrittenFile]:
    """Return one entry that stands for the files that there is no room to list."""
    rest = own + clutter
    if not rest:
        return {}
    why = f"it is the first of {counted(len(rest), 'file')} {TOO_MANY}"
    return {printable(rest[0]): WrittenFile(omitted=why, clutter=not own)}


def _is_plain_file(name: str, status: FileStatus) -> bool:
    is_readable = bool(status.mode & stat.S_IRUSR)
    return stat.S_ISREG(status.mode) and is_readable and printable(name) == name


def _read_file(file: str, mask: Masker) -> WrittenFile:
    with open(file, "rb") as stream:
        content = stream.read()
    if b"\0" not in content:
        try:
            return WrittenFile(text=content.decode())
        except UnicodeDecodeError:
            pass
    # In base64, a secret would get past the mask.
    as_text = decode_text_file(content) or content.decode("latin-1")
    if mask(as_text) != as_text:
        return WrittenFile(omitted="it holds a secret")
    return WrittenFile(base64=base64.b64encode(content).decode())


def _decode_content(file: WrittenFile) -> bytes:
    if file.text is not None:
        return file.text.encode()
    return base64.b64decode(file.base64 or "")
