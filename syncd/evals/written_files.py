"""Keeps the files that a subject wrote in its transcript, and puts them back to grade them."""

import base64
import os
import re
import stat
from typing import NamedTuple

from syncd.base.wording import printable
from syncd.core.definitions.source import join_path
from syncd.effects.secrets import Masker
from syncd.storage.records.transcripts import Transcript, WrittenFile

_MOST_BYTES = 2**20
_MOST_FILES = 200
_CLUTTER_PREFIXES = (".", "__pycache__", "node_modules")
_LEADS_OUTSIDE = re.compile(r"^(?:/|\.\.?(?:/|$))|[\\\0]")
_BASE64 = re.compile(r"(?>(?:[A-Za-z0-9+/]{4})*)(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


class FileStatus(NamedTuple):
    mode: int
    size: int
    mtime_ns: int


Listing = dict[str, FileStatus]


class FileChanges(NamedTuple):
    written: dict[str, WrittenFile]
    removed: list[str]


def list_files(folder: str) -> Listing:
    """List all that is under a folder. A link counts as a file, also one to a folder."""
    listing = {}
    for parent, subfolders, names in os.walk(folder):
        links = [name for name in subfolders if os.path.islink(os.path.join(parent, name))]
        for name in names + links:
            file = os.path.join(parent, name)
            status = os.lstat(file)
            relative = os.path.relpath(file, folder).replace(os.sep, "/")
            listing[relative] = FileStatus(status.st_mode, status.st_size, status.st_mtime_ns)
    return listing


def collect_file_changes(folder: str, before: Listing, mask: Masker) -> FileChanges:
    """Read the files that are new or changed, as far as a transcript has room for them."""
    after = list_files(folder)
    changed = [name for name in after if after[name] != before.get(name)]
    changed.sort(key=lambda name: (_is_clutter(name), name))

    written = {}
    room = _MOST_BYTES
    for name in changed[:_MOST_FILES]:
        status = after[name]
        if status.size > room:
            written[printable(name)] = WrittenFile(omitted="it is too large")
        elif not _is_plain_file(name, status):
            written[printable(name)] = WrittenFile(omitted="it is not a plain file")
        else:
            room -= status.size
            file = _read_file(os.path.join(folder, name), mask)
            written[name] = file.replace(executable=bool(status.mode & stat.S_IXUSR))
    if len(changed) > _MOST_FILES:
        rest = len(changed) - _MOST_FILES
        written["..."] = WrittenFile(omitted=f"it stands for {rest:,} more files")
    return FileChanges(written, removed=sorted(before.keys() - after.keys()))


def is_well_formed(file: WrittenFile) -> bool:
    """Return whether a fetched transcript's file has content, or says why it has none."""
    if not all(isinstance(value, str) for value in file.extra.values()):
        return False
    if file.text is not None or file.omitted is not None:
        return True
    return file.base64 is not None and _BASE64.fullmatch(file.base64) is not None


def can_restore_files(transcript: Transcript) -> bool:
    files = transcript.written_files
    if any(file.omitted is not None for file in files.values()):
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


def _is_clutter(name: str) -> bool:
    return any(part.startswith(_CLUTTER_PREFIXES) for part in name.split("/"))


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
    as_text = content.decode("latin-1")
    if mask(as_text) != as_text:
        return WrittenFile(omitted="it holds a secret")
    return WrittenFile(base64=base64.b64encode(content).decode())


def _decode_content(file: WrittenFile) -> bytes:
    if file.text is not None:
        return file.text.encode()
    return base64.b64decode(file.base64 or "")
