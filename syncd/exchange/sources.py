"""Finds and reads the files that an import was pointed at."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.imports import ImportProblem
from syncd.core.formats.scalars import read_float
from syncd.core.formats.text import decode_verbatim
from syncd.exchange.account import IS_HIDDEN, Account
from syncd.exchange.problems import Unconvertible, explain_os_error

_LARGEST_MIB = 64
_LARGEST_BYTES = _LARGEST_MIB * 2**20
_SKIPPED_FOLDERS = ("node_modules", "__MACOSX")


class SourceFile(NamedTuple):
    path: str
    is_named: bool  # given by the user, as opposed to found in a folder


class JsonFile(NamedTuple):
    value: Any
    repeated_keys: list[Unconvertible]  # one for each object that has a key twice


class Sources:
    """The files that the user named, and those in the folders that they named."""

    def __init__(self, account: Account) -> None:
        self.account = account
        self._files: dict[Path, SourceFile] = {}
        self._markdown_by_name: dict[str, set[Path]] = defaultdict(set)

    def add_named_file(self, path: str) -> None:
        self._files.setdefault(Path(os.path.realpath(path)), SourceFile(path, is_named=True))

    def add_found_file(self, path: str, folder: str) -> None:
        real = Path(os.path.realpath(path))
        if real.suffix.lower() != ".md":
            self._files.setdefault(real, SourceFile(path, is_named=False))
        elif real.is_relative_to(os.path.realpath(folder)):
            self._markdown_by_name[real.name].add(real)

    def list_files(self, *suffixes: str) -> list[SourceFile]:
        """Return the files that were named, and those that were found with one of the suffixes."""
        return [
            file
            for file in self._files.values()
            if file.is_named or file.path.lower().endswith(suffixes)
        ]

    def find_markdown(self, name: str, referrer: str) -> str | None:
        """Return the Markdown file that the file `referrer` calls `name`.

        A source cannot have a file from elsewhere copied in.
        """
        wanted = PurePosixPath(name.replace("\\", "/"))
        if wanted.suffix.lower() != ".md" or not name.isprintable():
            return None
        folder = Path(os.path.realpath(os.path.dirname(referrer)))
        beside = Path(os.path.realpath(folder / wanted))
        if beside.is_relative_to(folder) and os.path.isfile(beside):
            return str(beside)
        # The name is relative to an installed package, which may lie anywhere in a source folder.
        candidates = sorted(
            str(file)
            for file in self._markdown_by_name[wanted.name]
            if file.parts[-len(wanted.parts) :] == wanted.parts
        )
        return max(
            candidates, key=lambda file: len(os.path.commonpath([file, folder])), default=None
        )


def require_paths(paths: Sequence[str], hint: str) -> None:
    """Refuse an import that names no source, or one that does not exist."""
    if not paths:
        raise UsageError(Code.USAGE, "there is no source", hint)
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(Code.NO_SOURCE, f"`{path}` does not exist", hint)


def find_sources(paths: Sequence[str], account: Account, why_unread: str) -> Sources:
    """Find the files in the sources. `why_unread` is the reason for those that nothing reads."""
    require_paths(paths, "name a file or a folder")
    sources = Sources(account)
    for path in paths:
        if os.path.isdir(path):
            account.cover(path, partial(_explain_unread, os.path.realpath(path), why_unread))
            for file in _walk_files(path, account.problems):
                sources.add_found_file(file, path)
        else:
            sources.add_named_file(path)
    return sources


def _explain_unread(top: str, otherwise: str, file: Path) -> str:
    is_hidden = any(part.startswith(".") for part in file.relative_to(top).parts)
    return IS_HIDDEN if is_hidden else otherwise


def _walk_files(top: str, problems: list[ImportProblem]) -> Iterator[str]:
    def report(error: OSError) -> None:
        problems.append(explain_os_error(error).to_problem(error.filename))

    for folder, subfolders, names in os.walk(top, onerror=report):
        subfolders[:] = [name for name in sort_visible(subfolders) if name not in _SKIPPED_FOLDERS]
        paths = (os.path.join(folder, name) for name in sort_visible(names))
        yield from filter(os.path.isfile, paths)


def sort_visible(names: Sequence[str]) -> list[str]:
    """Return the names that are not of hidden files or folders, in order."""
    return sorted(name for name in names if not name.startswith("."))


def read_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb") as stream:
            content = stream.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise explain_os_error(error) from None
    if len(content) > _LARGEST_BYTES:
        raise Unconvertible(f"it is larger than {_LARGEST_MIB} MiB", "split it")
    return content


def read_json(path: str | Path) -> JsonFile:
    repeated_keys = []

    def build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = dict(pairs)
        if len(fields) < len(pairs):
            repeated_keys.append(_explain_repeated_key(pairs))
        return fields

    decoder = json.JSONDecoder(
        strict=False, object_pairs_hook=build_object, parse_float=read_float, parse_constant=str
    )
    content = read_bytes(path)
    try:
        # Half of a character is let through, to be reported for the record that holds it.
        value = decoder.decode(decode_verbatim(content, errors="surrogatepass"))
    except UnicodeDecodeError as error:
        message = f"byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}"
        raise Unconvertible(message, "save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        raise _explain_bad_json(error) from None
    except (RecursionError, ValueError):
        message = "it nests too deep, or holds a number that is too long"
        raise Unconvertible(message, "remove that value") from None
    return JsonFile(value, repeated_keys)


def _explain_repeated_key(pairs: list[tuple[str, Any]]) -> Unconvertible:
    [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
    name = dict(pairs).get("name")
    owner = f"`{name}`" if isinstance(name, str) else "one object"
    message = f"{owner} has `{key}` twice, and only the last was read"
    return Unconvertible(message, "keep one of them")


def _explain_bad_json(error: json.JSONDecodeError) -> Unconvertible:
    if not error.doc.strip():
        return Unconvertible("it is empty", "restore it, or leave it out")
    cause = error.msg.removesuffix(" at")
    return Unconvertible(
        f"it is not valid JSON at line {error.lineno}, column {error.colno}: {cause}",
        "mend it there; JSON is one value, with no comments and no trailing commas",
    )
