"""One SQLite file that may be deleted, damaged or rebuilt by another process at any moment."""

import contextlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from syncd.base.version import __version__
from syncd.storage.index import errors, seal
from syncd.storage.index.placement import Placement

SCHEMA_VERSION = 7
AMONG = "IN (SELECT value FROM json_each(?))"  # Its parameter is a list, as JSON.

_BUSY_SECONDS = 120
_EXCLUSIVE_SECONDS = 3
_BULK_CACHE_KIB = 32_000
_NESTED_TYPES = (dict, list, tuple)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Table(NamedTuple):
    """A table's columns and indexes. Each is a list of words, with spaces between them."""

    columns: str  # `name` for text, or `name:TYPE`. The first is the primary key.
    indexes: Sequence[str] = ()

    @property
    def types(self) -> dict[str, str]:
        types = {}
        for column in self.columns.split():
            name, _, column_type = column.partition(":")
            types[name] = column_type or "TEXT"
        return types


class Schema(NamedTuple):
    tables: Mapping[str, Table]
    views: Mapping[str, str] = {}
    statements: Sequence[str] = ()


class Database:
    """A connection to one index, which is created where it is missing."""

    def __init__(self, folder: str, name: str, schema: Schema) -> None:
        self._placement = Placement(folder, f"{name}-{SCHEMA_VERSION}-{__version__}.db")
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    @property
    def is_in_memory(self) -> bool:
        return self._placement.is_in_memory

    @property
    def file(self) -> str:
        return self._placement.file

    def open(self) -> None:
        """Connect, or check the connection. Call it before each operation.

        An open connection would go on reading a file that has been deleted. One that something
        else has changed is discarded, so the caller finds it empty and fills it again.
        """
        if self._placement.return_home_if_idle():
            self.close()
        self._placement.note_use()
        if self._is_tampered_with():
            self.discard()
        while not self._is_connected():
            self.close()
            try:
                self._connect()
                break
            except BaseException as error:
                self.close()
                lacks_room = isinstance(error, OSError) or errors.is_unwritable(error)
                if not (lacks_room and self._placement.make_room()):
                    raise
        self._seal_if_quiet()

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def discard(self) -> None:
        self.close()
        try:
            self._placement.delete_files()
        except OSError:
            self._placement.make_room()

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        assert self._connection is not None
        return self._connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        assert self._connection is not None
        self._connection.executemany(sql, rows)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.run(sql, *parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """Return the first column of every row."""
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def bodies(self, clause: str, *parameters: object) -> list[dict[str, Any]]:
        """Return whole records. `clause` is what follows FROM, and joins the table `records`."""
        rows = self.rows(f"SELECT body FROM {clause}", *parameters)
        return [json.loads(row[0]) for row in rows]

    def body(self, clause: str, *parameters: object) -> dict[str, Any] | None:
        bodies = self.bodies(clause, *parameters)
        return bodies[0] if bodies else None

    def insert(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Insert or replace rows. A missing column is NULL, and a list or a map is JSON."""
        columns = self._schema.tables[table].types
        cells = [
            [
                _encode(value) if isinstance(value, _NESTED_TYPES) else value
                for value in map(row.get, columns)
            ]
            for row in rows
        ]
        self.insert_cells(table, cells)

    def insert_cells(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Insert or replace rows that have a plain value for each column, in order."""
        if not rows:
            return
        placeholders = ", ".join("?" * len(rows[0]))
        sql = f"INSERT OR REPLACE INTO {table} VALUES ({placeholders})"
        try:
            self.run_many(sql, rows)
        except OverflowError:  # Another clone's record may hold any integer.
            self.run_many(sql, map(_encode_huge_integers, rows))

    @contextlib.contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Make room in memory for SQLite's own indexes, while many rows are inserted."""
        usual_size = self.value("PRAGMA cache_size")
        self.run(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
        try:
            yield
        finally:
            self.run(f"PRAGMA cache_size = {usual_size}")

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Run a transaction under the write lock. Raises Moved if it may work in another place."""
        assert self._connection is not None
        try:
            self.run("BEGIN IMMEDIATE")
            with self._connection:
                self._lift_seal()
                yield
        except sqlite3.OperationalError as error:
            if errors.is_unwritable(error):
                self.close()
                if self._placement.make_room():
                    raise errors.Moved(str(error)) from error
            raise
        finally:
            self._placement.note_use()
            self._seal_if_quiet()

    def _is_tampered_with(self) -> bool:
        try:
            return not self.is_in_memory and seal.is_seal_broken(self.file)
        except OSError:
            return False  # Connecting finds another place.

    def _lift_seal(self) -> None:
        # If the file has been replaced, the seal is the new one's.
        if self.is_in_memory or not self._is_connected():
            return
        if seal.is_seal_broken(self.file):
            raise errors.Unusable("another program has changed it")
        seal.lift_seal(self.file)

    def _seal_if_quiet(self) -> None:
        """Seal the index, unless another process is using its log. The next to come tries again."""
        connection = self._connection
        if connection is None or self.is_in_memory or connection.in_transaction:
            return
        if seal.is_sealed(self.file):
            return
        with contextlib.suppress(sqlite3.Error, OSError), self.waiting_at_most(0):
            self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
            self.run("BEGIN IMMEDIATE")
            with connection:
                is_quiet = self._is_connected() and seal.is_log_empty(self.file)
                if is_quiet and not seal.is_sealed(self.file):
                    seal.put_seal(self.file)

    @contextlib.contextmanager
    def waiting_at_most(self, seconds: float) -> Iterator[None]:
        """Shorten the wait for another process's lock."""
        self.run(f"PRAGMA busy_timeout = {round(seconds * 1000)}")
        try:
            yield
        finally:
            self.run(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def _is_connected(self) -> bool:
        if self._connection is None:
            return False
        return self.is_in_memory or self._inode == _read_inode(self.file)

    def _connect(self) -> None:
        if self.is_in_memory:
            self._connection = _connect_to(":memory:")
            self.run("PRAGMA temp_store = MEMORY")
        else:
            self._placement.create_folder()
            self._connection = _connect_to(self.file)
            self._inode = _read_inode(self.file)

        fingerprint = self.value("PRAGMA user_version")
        if not fingerprint:
            self._create()
        elif fingerprint != _fingerprint(self._schema):
            raise errors.Unusable("it has the tables of another build")
        self.run("PRAGMA synchronous = NORMAL")
        # A rebuild would leave a log as large as the index.
        self.run("PRAGMA journal_size_limit = 8000000")

    def _create(self) -> None:
        from filelock import FileLock

        with contextlib.ExitStack() as locks:
            if not self.is_in_memory:
                locks.enter_context(FileLock(self.file + ".lock", timeout=_BUSY_SECONDS))
            if self.value("PRAGMA user_version"):
                return  # Another process got there first.
            if not self.is_in_memory:
                seal.lift_seal(self.file)
            self._start_write_ahead_log()
            self.run("PRAGMA synchronous = NORMAL")
            for name, table in self._schema.tables.items():
                self._create_table(name, table)
            for name, query in self._schema.views.items():
                self.run(f'CREATE VIEW IF NOT EXISTS "{name}" AS {query}')
            for statement in self._schema.statements:
                self.run(statement)
            # Set last, so that a creation that was cut short is taken up again.
            self.run(f"PRAGMA user_version = {_fingerprint(self._schema)}")

    def _create_table(self, name: str, table: Table) -> None:
        columns = [f'"{column}" {column_type}' for column, column_type in table.types.items()]
        columns[0] += " PRIMARY KEY"
        self.run(f'CREATE TABLE IF NOT EXISTS "{name}" ({", ".join(columns)})')
        for index in table.indexes:
            index_name = "_".join(["idx", name, *index.split()])
            keys = ", ".join(f'"{column}"' for column in index.split())
            self.run(f'CREATE INDEX IF NOT EXISTS "{index_name}" ON "{name}" ({keys})')

    def _start_write_ahead_log(self) -> None:
        # This needs the file to itself. A process that had it open before it was emptied would
        # never let go, so the wait is short.
        try:
            with self.waiting_at_most(_EXCLUSIVE_SECONDS):
                # Two records would leave a quarter of the usual page empty.
                self.run("PRAGMA page_size = 16384")
                self.run("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if errors.result_code(error) == sqlite3.SQLITE_BUSY:
                raise errors.Unusable("it was emptied while another process had it open") from error
            raise


def as_json(value: object) -> str | None:
    """Encode any value as JSON, except that None stays NULL."""
    return None if value is None else _encode(value)


def _connect_to(file: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        file, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.row_factory = sqlite3.Row
    return connection


def _fingerprint(schema: Schema) -> int:
    """Hash a schema, as two builds between releases have one version and may differ in tables."""
    return zlib.crc32(repr(schema).encode()) >> 1 or 1


def _encode_huge_integers(row: Sequence[object]) -> list[object]:
    return [
        _encode(cell) if isinstance(cell, int) and cell.bit_length() > 63 else cell for cell in row
    ]


def _read_inode(file: str) -> int | None:
    try:
        return os.stat(file).st_ino
    except OSError:
        return None
