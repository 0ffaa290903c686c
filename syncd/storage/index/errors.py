"""Tells apart the ways in which an index fails: damaged, unwritable, or neither."""

import json
import sqlite3

_UNWRITABLE_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
)
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_DAMAGE_MESSAGES = (
    "no such table",
    "Could not decode to UTF-8",
    "malformed JSON",
    "unsupported file format",
)


class Moved(sqlite3.OperationalError):
    """A write failed, and the index will open in another place. The work can be tried again."""


class Unusable(sqlite3.DatabaseError):
    """Damage that SQLite does not count as such."""


def is_damage(error: BaseException) -> bool:
    """Return whether the index must be rebuilt."""
    if is_corrupt(error) or isinstance(error, Unusable):
        return True
    # SQLite checks the structure of its pages. Garbage within a value shows only in decoding it.
    if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
        return True
    return isinstance(error, sqlite3.OperationalError) and str(error).startswith(_DAMAGE_MESSAGES)


def is_corrupt(error: BaseException) -> bool:
    return result_code(error) in _DAMAGE_CODES


def is_unwritable(error: BaseException) -> bool:
    return result_code(error) in _UNWRITABLE_CODES


def is_database_error(error: BaseException) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return True
    return isinstance(error, sqlite3.Error) and is_damage(error)


def result_code(error: BaseException) -> int:
    """Return SQLite's primary result code, or 0 for an error that is not SQLite's."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
