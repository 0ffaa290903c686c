"""Finds and reads the files that an import was pointed at."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.imports import ImportProblem
from syncd.core.formats.scalars import read_float

_MAX_BYTES = 64 * 2**20
_NOT_SOURCES = ("node_modules", "__MACOSX")


class Unconvertible(Exception):
    """Why a file, a record or a field cannot be converted, and what to do about it."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def problem(self, file: str, record: str | None = None) -> ImportProblem:
        return {"file": file, "record": record, "message": self.message, "hint": self.hint}


class SourceFile(NamedTuple):
    path: str
    is_named: bool  # given by the user, as opposed to found in a folder


class Sources:
    def __init__(self) -> None:
        self._files: dict[str, SourceFile] = {}
        self._markdown: dict[str, set[Path]] = defaultdict(set)

    def add(self, path: str, folder: str | None) -> None:
        real = Path(os.path.realpath(path))
        if folder is None or real.suffix.lower() != ".md":
            self._files.setdefault(str(real), SourceFile(path, folder is None))
        elif real.is_relative_to(os.path.realpath(folder)):
            self._markdown[real.name].add(real)

    def files(self, suffix: str | tuple[str, ...]) -> list[SourceFile]:
        return [
            file
            for file in self._files.values()
            if file.is_named or file.path.lower().endswith(suffix)
        ]

    def markdown(self, name: str, near: str) -> str | None:
        """The Markdown file that `near` calls `name`. A source cannot have a file from elsewhere copied in."""
        wanted = PurePosixPath(name.replace("\\", "/"))
        if wanted.suffix.lower() != ".md" or not name.isprintable():
            return None
        folder = Path(os.path.realpath(os.path.dirname(near)))
        beside = Path(os.path.realpath(folder / wanted))
        if beside.is_relative_to(folder) and os.path.isfile(beside):
            return str(beside)
        # The name is relative to an installed package, which may lie anywhere in a source folder.
        found = [
            str(file)
            for file in self._markdown[wanted.name]
            if file.parts[-len(wanted.parts) :] == wanted.parts
        ]
        return max(
            sorted(found), key=lambda file: len(os.path.commonpath([file, folder])), default=None
        )


def find_sources(named: Sequence[str], problems: list[ImportProblem]) -> Sources:
    if not named:
        raise UsageError(Code.USAGE, "there is no source", "name a file or a folder")
    sources = Sources()
    for source in named:
        if not os.path.exists(source):
            raise UsageError(
                Code.NO_SOURCE, f"`{source}` does not exist", "name a file or a folder"
            )
        if os.path.isdir(source):
            for file in _files_under(source, problems):
                sources.add(file, source)
        else:
            sources.add(source, None)
    return sources


def _files_under(top: str, problems: list[ImportProblem]) -> Iterator[str]:
    def report(error: OSError) -> None:
        problems.append(_unreadable(error).problem(error.filename))

    for folder, folders, names in os.walk(top, onerror=report):
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and name not in _NOT_SOURCES
        )
        files = (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(os.path.isfile, files)


def _unreadable(error: OSError) -> Unconvertible:
    return Unconvertible(f"it cannot be read: {error.strerror}", "check its permissions")


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            content = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise _unreadable(error) from None
    if len(content) > _MAX_BYTES:
        raise Unconvertible(f"it is larger than {_MAX_BYTES // 2**20} MiB", "split it")
    return content


def read_json(path: str) -> tuple[Any, list[Unconvertible]]:
    """The value, and the keys that an object in it repeats. Given bytes, `json` works out UTF-16 and marks."""
    repeats = []

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        built = dict(pairs)
        if len(built) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            owner = f"`{built['name']}`" if isinstance(built.get("name"), str) else "one object"
            repeats.append(
                Unconvertible(
                    f"{owner} has `{key}` twice, and only the last was read", "keep one of them"
                )
            )
        return built

    content = read_bytes(path)
    try:
        value = json.loads(
            content,
            strict=False,
            object_pairs_hook=as_object,
            parse_float=read_float,
            parse_constant=str,
        )
    except UnicodeDecodeError as error:
        message = f"byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}"
        raise Unconvertible(message, "save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        raise _not_json(error) from None
    except (RecursionError, ValueError):
        raise Unconvertible(
            "it nests too deep, or holds a number that is too long", "remove that value"
        ) from None
    return value, repeats


def _not_json(error: json.JSONDecodeError) -> Unconvertible:
    if not error.doc.strip():
        return Unconvertible("it is empty", "restore it, or leave it out")
    message = f"it is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
    return Unconvertible(
        message, "mend it there; JSON is one value, with no comments and no trailing commas"
    )
