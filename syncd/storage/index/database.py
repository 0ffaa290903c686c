"""One SQLite file that may be deleted, damaged or rebuilt by another process at any moment."""

import contextlib
import json
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from syncd.base.canonical import digest
from syncd.base.client.daemon import make_private_folder
from syncd.base.version import __version__

SCHEMA_VERSION = 1
AMONG = "IN (SELECT value FROM json_each(?))"  # Its parameter is a list, as JSON.
_BUSY_SECONDS = 120
_EMPTIED_SECONDS = 3
_BULK_KIB = 32_000
_NESTED = (dict, list, tuple)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_LONGEST_FOLDER = 440  # SQLite opens no path of more than 512 bytes.
# Where an index is kept. Each is tried when the one before cannot be written.
_HOME, _TEMPORARY, _MEMORY = range(3)
_AWAY_SECONDS = 60
_PARTS = ("", "-wal", "-shm", "-journal")
_UNWRITABLE = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
)
_NONSENSE = (
    "no such table",
    "Could not decode to UTF-8",
    "malformed JSON",
    "unsupported file format",
)


class Table(NamedTuple):
    columns: str  # `name` for text, or `name:TYPE`; the first is the primary key
    indexes: Sequence[str] = ()

    @property
    def types(self) -> dict[str, str]:
        return {
            name: kind or "TEXT"
            for name, _, kind in (column.partition(":") for column in self.columns.split())
        }


class Schema(NamedTuple):
    tables: Mapping[str, Table]
    views: Mapping[str, str] = {}
    statements: Sequence[str] = ()


class Moved(sqlite3.OperationalError):
    """A write failed, and the index will open in another place. The work can be tried again."""


class _Unfit(sqlite3.DatabaseError):
    """Damage that SQLite does not count as such."""


class Database:
    def __init__(self, folder: str, name: str, schema: Schema) -> None:
        self._home = os.path.join(_short(folder), f"{name}-{SCHEMA_VERSION}-{__version__}.db")
        self._place, self._used_at = _HOME, 0.0
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    @property
    def is_in_memory(self) -> bool:
        return self._place == _MEMORY

    @property
    def file(self) -> str:
        if self.is_in_memory:
            raise sqlite3.OperationalError(
                "neither the git directory nor the temporary folder has room for it"
            )
        folder, name = os.path.split(self._home)
        return self._home if self._place == _HOME else os.path.join(_stand_in(folder), name)

    def open(self) -> None:
        """Call before each operation: an open connection would go on reading a file that has been deleted."""
        if self._place != _HOME:
            # It goes back after a pause, and so not in the midst of an operation.
            if time.monotonic() - self._used_at > _AWAY_SECONDS:
                self.close()
                self._place = _HOME
            self._used_at = time.monotonic()
        if self._connection is not None and (self.is_in_memory or self._inode == _inode(self.file)):
            return
        while True:
            self.close()
            try:
                self._connect()
                return
            except BaseException as error:
                self.close()
                if (
                    not (isinstance(error, OSError) or _is_unwritable(error))
                    or not self._make_way()
                ):
                    raise

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def discard(self) -> None:
        self.close()
        try:
            for suffix in () if self.is_in_memory else _PARTS:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(self.file + suffix)
        except OSError:
            self._make_way()

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        assert self._connection is not None
        return self._connection.execute(sql, parameters)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.run(sql, *parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def bodies(self, clause: str, *parameters: object) -> list[dict[str, Any]]:
        """Whole records. `clause` is what follows FROM, and joins the table `records`."""
        return [json.loads(row[0]) for row in self.rows(f"SELECT body FROM {clause}", *parameters)]

    def body(self, clause: str, *parameters: object) -> dict[str, Any] | None:
        return next(iter(self.bodies(clause, *parameters)), None)

    def insert(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """A missing column is NULL, and a list or a map is stored as JSON."""
        columns = self._schema.tables[table].types
        cells = [
            [_encode(one) if isinstance(one, _NESTED) else one for one in map(row.get, columns)]
            for row in rows
        ]
        self.insert_cells(table, cells)

    def insert_cells(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Each row has a plain value for each column, in order."""
        assert self._connection is not None
        if rows:
            sql = f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})"
            try:
                self._connection.executemany(sql, rows)
            except OverflowError:  # Another clone's record may hold any integer.
                self._connection.executemany(sql, (list(map(_fitted, row)) for row in rows))

    @contextlib.contextmanager
    def in_bulk(self) -> Iterator[None]:
        """With room in memory for the indexes that are being built."""
        usual = self.value("PRAGMA cache_size")
        self.run(f"PRAGMA cache_size = -{_BULK_KIB}")
        try:
            yield
        finally:
            self.run(f"PRAGMA cache_size = {usual}")

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        assert self._connection is not None
        try:
            self.run("BEGIN IMMEDIATE")
            with self._connection:
                yield
        except sqlite3.OperationalError as error:
            if _is_unwritable(error) and self._make_way():
                raise Moved(str(error)) from error
            raise
        finally:
            self._used_at = time.monotonic()

    def _connect(self) -> None:
        file = ":memory:" if self.is_in_memory else self.file
        if not self.is_in_memory:
            os.makedirs(folder := os.path.dirname(file), exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise PermissionError(folder)
        self._connection = sqlite3.connect(
            file, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row
        self._inode = _inode(file)
        if self.is_in_memory:
            self.run("PRAGMA temp_store = MEMORY")
        if not (found := self.value("PRAGMA user_version")):
            self._create()
        elif found != self._fingerprint():
            raise _Unfit("it has the tables of another build")
        self.run("PRAGMA synchronous = NORMAL")
        self.run(
            "PRAGMA journal_size_limit = 8000000"
        )  # A rebuild would leave a log as large as the index.

    def _make_way(self) -> bool:
        """Clears what lies in the file's place, or else takes the next place. False if there is none."""
        self.close()
        if self.is_in_memory:
            return False
        with contextlib.suppress(OSError):
            if _clear_obstacles(self.file):
                return True
        self._place, self._used_at = self._place + 1, time.monotonic()
        return True

    def _fingerprint(self) -> int:
        """Two builds between releases have one version, and may differ in their tables."""
        return zlib.crc32(repr(self._schema).encode()) >> 1 or 1

    def _begin_log(self) -> None:
        """This needs the file to itself. Whoever had it open before it was emptied would never let go."""
        self.run(f"PRAGMA busy_timeout = {_EMPTIED_SECONDS * 1000}")
        try:
            self.run(
                "PRAGMA page_size = 16384"
            )  # Two records would leave a quarter of the usual page empty.
            self.run("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if _code(error) == sqlite3.SQLITE_BUSY:
                raise _Unfit("it was emptied while another process had it open") from error
            raise
        self.run(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def _create(self) -> None:
        import sqlite_utils
        from filelock import FileLock

        with (
            contextlib.nullcontext()
            if self.is_in_memory
            else FileLock(self.file + ".lock", timeout=_BUSY_SECONDS)
        ):
            if self.value("PRAGMA user_version"):
                return
            self._begin_log()
            self.run("PRAGMA synchronous = NORMAL")
            builder = sqlite_utils.Database(self._connection, execute_plugins=False)
            for name, table in self._schema.tables.items():
                made = builder.create_table(
                    name, dict(table.types), pk=next(iter(table.types)), if_not_exists=True
                )
                for columns in table.indexes:
                    made.create_index(columns.split(), if_not_exists=True)
            for name, query in self._schema.views.items():
                builder.create_view(name, query, ignore=True)
            for statement in self._schema.statements:
                self.run(statement)
            # Set last, so that a creation that was cut short is taken up again.
            self.run(f"PRAGMA user_version = {self._fingerprint()}")


def as_json(value: object) -> str | None:
    return None if value is None else _encode(value)


def is_damage(error: BaseException) -> bool:
    """SQLite checks the structure of its pages. Garbage within a value shows only when that is decoded."""
    return (
        _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        or isinstance(error, _Unfit | json.JSONDecodeError | UnicodeDecodeError)
        or (isinstance(error, sqlite3.OperationalError) and str(error).startswith(_NONSENSE))
    )


def is_database_error(error: BaseException) -> bool:
    return isinstance(error, sqlite3.OperationalError) or (
        isinstance(error, sqlite3.Error) and is_damage(error)
    )


def _is_unwritable(error: BaseException) -> bool:
    return _code(error) in _UNWRITABLE


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _fitted(value: object) -> object:
    is_too_large = isinstance(value, int) and value.bit_length() > 63
    return _encode(value) if is_too_large else value


def _clear_obstacles(file: str) -> bool:
    """A file in place of the folder, or a folder in place of a file. False if there was none."""
    import shutil

    if os.path.isfile(folder := os.path.dirname(file)):
        os.unlink(folder)
        return True
    found = [file + suffix for suffix in (*_PARTS, ".lock") if os.path.isdir(file + suffix)]
    for one in found:
        shutil.rmtree(one)
    return bool(found)


def _inode(file: str) -> int | None:
    try:
        return os.stat(file).st_ino
    except OSError:
        return None


def _short(folder: str) -> str:
    if len(os.fsencode(folder)) > _LONGEST_FOLDER and sys.platform != "win32":
        folder = os.path.join(make_private_folder(), "index-" + digest(os.fsencode(folder))[:32])
    return folder


@cache
def _stand_in(folder: str) -> str:
    """A repository that is read-only or full is still served, from an index that lasts as long as this process."""
    import atexit
    import shutil
    import tempfile

    made = tempfile.mkdtemp(prefix="syncd-index-")
    atexit.register(shutil.rmtree, made, ignore_errors=True)
    return made
