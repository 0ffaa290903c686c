"""The file in a library's copy that says how to read the copy, and what it should hold."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from syncd.base.canonical import digest
from syncd.core.definitions.source import list_parents

MANIFEST_FILE = ".syncd-library.json"

_GIT_FILES = (".gitattributes", ".gitignore")
_ATTRIBUTES = """\
# Written by syncd, so that git stores and checks out this copy byte for byte.
* -text -filter -ident -working-tree-encoding
"""
_IGNORE_HEADER = "# Written by syncd, so that no pattern further up leaves out part of this copy.\n"
_SPECIAL_IN_A_PATTERN = re.compile(r"[*?[\\ ]")


class Settings(msgspec.Struct, frozen=True):
    """All that is taken from a library's own `.syncd.yaml`."""

    root: str = "."
    include: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


class Manifest(msgspec.Struct, frozen=True):
    settings: Settings
    files: dict[str, str]  # The hash of each file, by its path in the copy.


class Copy(NamedTuple):
    files: dict[str, bytes]  # By their paths in the copy.
    digest: str  # For the pin.


def build_copy(settings: Settings, files: Mapping[str, bytes]) -> Copy:
    """Return a library's files with those that syncd adds to them."""
    copied = {path: content for path, content in files.items() if not _is_written_by_syncd(path)}
    copied[".gitattributes"] = _ATTRIBUTES.encode()
    copied[".gitignore"] = _write_ignore_file([*copied, ".gitignore", MANIFEST_FILE])
    manifest = Manifest(settings, {path: hash_content(copied[path]) for path in sorted(copied)})
    text = json.dumps(msgspec.to_builtins(manifest), indent=2) + "\n"
    copied[MANIFEST_FILE] = text.encode()
    return Copy(copied, hash_content(copied[MANIFEST_FILE]))


def read_manifest(content: bytes) -> Manifest | None:
    """Return None for what is no manifest."""
    try:
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def hash_content(content: bytes) -> str:
    """Hash a file so that its line endings do not count, as a checkout may change them."""
    return digest(content.replace(b"\r\n", b"\n"))


def _is_written_by_syncd(path: str) -> bool:
    return path == MANIFEST_FILE or path.rpartition("/")[2] in _GIT_FILES


def _write_ignore_file(files: Iterable[str]) -> bytes:
    paths = {path for file in files for path in (*list_parents(file), file)}
    patterns = [_SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", path) for path in sorted(paths)]
    lines = [f"!/{pattern}\n" for pattern in patterns]
    return "".join([_IGNORE_HEADER, *lines]).encode(errors="surrogateescape")
