"""A promptfoo configuration and the files that it names, with the account of what was not read."""

import glob
import os
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from syncd.core.definitions.documents import Document
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import MAX_CASES_BYTES, decode
from syncd.core.formats.yaml.events import MAX_CASES_EVENTS
from syncd.core.formats.yaml.read import read_yaml
from syncd.exchange.account import IS_HIDDEN, Account
from syncd.exchange.drafts import is_empty
from syncd.exchange.problems import Unconvertible, quote
from syncd.exchange.sources import read_bytes, read_json

FILE_SCHEME = "file://"
DATA_SUFFIXES = (".yaml", ".yml", ".json")
NO_EQUAL = "syncd has no such setting"
_CODE_SUFFIXES = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".py", ".rb", ".go", ".sh")
_MOST_REFERENCES_DEEP = 10


class Source:
    """The configuration in `file`. `top` is the top of the repository that it is imported to."""

    def __init__(self, file: str, top: str, account: Account) -> None:
        self.file = file
        self.account = account
        self._folder = os.path.dirname(os.path.abspath(file))
        self._allowed = [Path(os.path.realpath(folder)) for folder in (self._folder, top)]
        self.config: Document = {}

    def report(self, record: str | None, error: Unconvertible) -> None:
        self.account.add_error(self.file, error, record)

    @contextmanager
    def reporting(self, record: str) -> Iterator[None]:
        """Leave out a record that cannot be converted, and say so."""
        try:
            yield
        except Unconvertible as error:
            self.report(record, error.with_prefix("not imported: "))

    def skip(self, field: str, reason: str = NO_EQUAL) -> None:
        self.account.add_unread(self.file, reason, field)

    def skip_others(self, fields: Document, read: Container[str], prefix: str = "") -> None:
        for key, value in fields.items():
            if key not in read and not is_empty(value):
                self.skip(prefix + key)

    def find_files(self, reference: str) -> list[str]:
        """Return the files that a name or a glob stands for. Raises Unconvertible."""
        name = reference.removeprefix(FILE_SCHEME)
        if "://" in name:
            raise Unconvertible(f"{quote(name)} is not a file", "save it as one, and name that")
        require_no_code(name)
        if "\0" in name:
            raise Unconvertible(f"{quote(name)} cannot name a file", "mend the name")
        names = [name]
        if not os.path.isfile(os.path.join(self._folder, name)):
            names = sorted(glob.glob(name, root_dir=self._folder, recursive=True))
        files = [os.path.join(self._folder, found) for found in names]
        files = [file for file in files if os.path.isfile(file)]
        if not files:
            hint = "name it from the configuration's folder"
            raise Unconvertible(f"there is no file {quote(name)}", hint)
        for file in files:
            require_no_code(file)
            self._require_allowed(file, name)
        return files

    def find_file(self, reference: str) -> str:
        file, *others = self.find_files(reference)
        if others:
            raise Unconvertible(f"{quote(reference)} is several files", "name one")
        return file

    def load(self, value: Any) -> Any:
        """Return what a `file://` name holds, or what a `$ref` points to, or else the value."""
        for _ in range(_MOST_REFERENCES_DEEP):
            if not isinstance(value, dict) or "$ref" not in value:
                break
            value = self._follow(str(value["$ref"]))
        if not is_file(value):
            return value
        file = self.find_file(value)
        return read_data(file) if file.endswith(DATA_SUFFIXES) else read_text(file).strip()

    def _follow(self, reference: str) -> Any:
        name, _, pointer = reference.partition("#")
        value: Any = read_data(self.find_file(name)) if name else self.config
        try:
            for key in pointer.split("/")[1:]:
                value = value[int(key) if isinstance(value, list) else key]
        except (LookupError, TypeError, ValueError):
            raise Unconvertible(f"{quote(reference)} leads nowhere", "mend the `$ref`") from None
        return value

    def _require_allowed(self, file: str, name: str) -> None:
        """Refuse a hidden or outside file. Anyone's configuration could have it committed."""
        real = Path(os.path.realpath(file))
        folder = next(filter(real.is_relative_to, self._allowed), None)
        hint = "copy it to a plain file beside the configuration"
        if folder is None:
            message = f"{quote(name)} lies outside the configuration's folder and the repository"
            raise Unconvertible(message, hint)
        if any(part.startswith(".") for part in real.relative_to(folder).parts):
            raise Unconvertible(f"{quote(name)} is not read: {IS_HIDDEN}", hint)


def is_file(value: object) -> bool:
    return isinstance(value, str) and value.startswith(FILE_SCHEME)


def is_code(name: str) -> bool:
    """Return whether a name is that of a script, or of a function, as in `tests.py:create`."""
    return name.endswith(_CODE_SUFFIXES) or name.rpartition(":")[0].endswith(_CODE_SUFFIXES)


def require_no_code(name: str) -> None:
    if is_code(name):
        message = f"{quote(os.path.basename(name))} is code, and an import runs none"
        raise Unconvertible(message, "save what it makes as YAML or text, and name that")


def require_map(value: Any, what: str) -> Document:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise Unconvertible(f"{what} is not a map", "write it as keys and values")
    return value


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def read_text(file: str, *, keep_line_ends: bool = False) -> str:
    try:
        return decode(read_bytes(file), keep_line_ends=keep_line_ends, limit=MAX_CASES_BYTES)
    except Unreadable as error:
        raise explain_unreadable(file, error) from None


def read_data(file: str) -> Any:
    if file.endswith(".json"):
        try:
            return read_json(file).value
        except Unconvertible as error:
            raise error.with_prefix(f"{os.path.basename(file)}: ") from None
    try:
        value, problems = read_yaml(read_text(file), limit=MAX_CASES_EVENTS)
        if problems:
            raise Unreadable(problems[0])
    except Unreadable as error:
        raise explain_unreadable(file, error) from None
    return value


def explain_unreadable(file: str, error: Unreadable) -> Unconvertible:
    problem = error.problem
    where = os.path.basename(file)
    if problem.place:
        where += f", line {problem.place[0]}"
    return Unconvertible(f"{where}: {problem.message}", str(problem.hint))
