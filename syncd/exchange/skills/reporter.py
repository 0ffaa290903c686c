"""Collects what an import has to say about its sources."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from syncd.base.canonical import canonical
from syncd.exchange.account import Account
from syncd.exchange.problems import Unconvertible
from syncd.exchange.skills.fields import as_object
from syncd.exchange.skills.history_fields import list_unread_keys
from syncd.exchange.sources import read_json


class Reporter(Account):
    """The account of an import of skills, which can also warn."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        super().__init__()
        self.warn = warn

    def add_problem(
        self, file: Path | str, message: str, hint: str, record: str | None = None
    ) -> None:
        self.add_error(file, Unconvertible(message, hint), record)


def load_json(file: Path, reporter: Reporter) -> Any:
    """Return the value of a workspace's file. None if it is absent, or faulty and reported."""
    if not file.is_file():
        return None
    try:
        value, repeated_keys = read_json(file)
        canonical(value)  # Raises for what a record could not hold.
    except Unconvertible as error:
        reporter.add_error(file, error)
        return None
    except (UnicodeEncodeError, RecursionError):
        message = "it holds half of a character, or nests too deep"
        reporter.add_problem(file, message, "mend that value")
        return None
    for repeated_key in repeated_keys:
        reporter.add_error(file, repeated_key)
    reporter.mark_read([file])
    for key in list_unread_keys(file, value):
        reporter.add_unread(file, "syncd's records have no place for it, or work it out again", key)
    return value


def load_object(file: Path, reporter: Reporter) -> dict[str, Any]:
    return as_object(load_json(file, reporter))
