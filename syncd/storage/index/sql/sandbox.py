"""The process that runs one query: read-only, and limited in memory and output.

It reads a `Request` as JSON. It writes `rows` and `more`, or `error`, or `damage`.
"""

import json
import math
import sqlite3
import sys
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.storage.index.chains.views import JOINED
from syncd.storage.index.definitions import views as definition_views
from syncd.storage.index.errors import is_corrupt, result_code
from syncd.storage.index.sql.functions import FileTime, Holds
from syncd.storage.index.sql.suggestions import GIVE_ONE_SELECT, suggest_fix
from syncd.storage.index.triggers import views as trigger_views
from syncd.storage.index.triggers.views import STANDINGS

_MIB = 2**20
MAX_MEMORY = 256 * _MIB
MAX_VALUE = 16 * _MIB
MAX_OUTPUT = 64 * _MIB
# A value of a few bytes in JSON takes hundreds in the caller's memory, so bytes are not enough.
MAX_VALUES = 1_000_000

# SQLite's own limit does not cover what Python makes of its values.
_MAX_PROCESS_MEMORY = 4 * MAX_MEMORY
_LONGEST_MESSAGE = 500

_READ_ACTIONS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_ALLOWED_PRAGMAS = (
    "data_version",
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
)
_REFUSED_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_VIEWS = definition_views.VIEWS | JOINED | trigger_views.VIEWS
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Request(TypedDict):
    query: str
    parameters: list[Any] | dict[str, Any]
    limit: int
    offset: int
    seconds: float
    # The files of the two indexes.
    definitions: str
    records: str
    # Where `file_time` reads history.
    location: list[str]
    commit: str | None
    folder: str
    # The status of each triggered directive in this clone.
    standings: list[list[Any]]


def main() -> None:
    request: Request = json.load(sys.stdin)
    _limit_process(request["seconds"])
    sys.stdout.buffer.write(_Query(request).run())


def _limit_process(seconds: float) -> None:
    if sys.platform == "win32":
        return
    import resource

    # The parent enforces the time limit. This one ends a query whose parent was killed.
    limits = {resource.RLIMIT_CPU: math.ceil(seconds) + 2, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        # Not RLIMIT_AS: git inherits this, and maps whole packs to find a file's times.
        limits[resource.RLIMIT_DATA] = _MAX_PROCESS_MEMORY
    for kind, wanted in limits.items():
        existing = [limit for limit in resource.getrlimit(kind) if limit != resource.RLIM_INFINITY]
        lowest = min([wanted, *existing])
        resource.setrlimit(kind, (lowest, lowest))


class _Query:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._holds = Holds()
        self._was_refused = False
        self._connection = sqlite3.connect(
            _read_only_uri(request["definitions"]), uri=True, isolation_level=None
        )

    def run(self) -> bytes:
        request = self._request
        try:
            self._set_up()
            self._lock_down()
            cursor = self._connection.execute(request["query"], request["parameters"])
            return _encode_rows(cursor, request["offset"], request["limit"])
        except MemoryError:
            return _encode_out_of_memory()
        except (sqlite3.Error, ValueError, OverflowError) as error:
            return self._encode_failure(error)

    def _set_up(self) -> None:
        connection = self._connection
        request = self._request
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.execute(f"PRAGMA hard_heap_limit = {MAX_MEMORY}")
        connection.execute("ATTACH ? AS recorded", [_read_only_uri(request["records"])])

        file_time = FileTime(request["location"], request["commit"], request["folder"])
        connection.create_function("holds", 2, self._holds, deterministic=True)
        connection.create_function("file_time", 2, file_time, deterministic=True)

        columns = ", ".join(f'"{column}"' for column in STANDINGS)
        placeholders = ", ".join("?" * len(STANDINGS))
        connection.execute(f"CREATE TEMP TABLE _standings ({columns}, PRIMARY KEY (name))")
        connection.executemany(
            f"INSERT INTO _standings VALUES ({placeholders})", request["standings"]
        )
        for name, query in _VIEWS.items():
            connection.execute(f"CREATE TEMP VIEW {name} AS {query}")

    def _lock_down(self) -> None:
        self._connection.execute("PRAGMA query_only = ON")
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE)
        # mode=ro alone would still let ATTACH and VACUUM INTO write files.
        self._connection.set_authorizer(self._authorize)

    def _authorize(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if _is_allowed(action, first, second):
            return sqlite3.SQLITE_OK
        self._was_refused = True
        return sqlite3.SQLITE_DENY

    def _encode_failure(self, error: Exception) -> bytes:
        message = str(error)
        if is_corrupt(error):
            return json.dumps({"damage": message}).encode()
        if self._holds.ran_out_of_memory:
            return _encode_out_of_memory()
        if result_code(error) == sqlite3.SQLITE_TOOBIG:
            return _encode_too_large(f"builds a value of more than {MAX_VALUE // _MIB} MiB")
        if self._was_refused or _is_about_writing(error):
            hint = "to change a definition, edit its YAML and commit it"
            return _encode_error(Code.READ_ONLY, "sql only reads", hint)
        hint = suggest_fix(self._connection, self._request["query"], message)
        return _encode_error(Code.SQL_ERROR, self._holds.failure or message, hint)


def _is_allowed(action: int, first: str | None, second: str | None) -> bool:
    """Decide for SQLite's authorizer. What `first` and `second` name depends on the action."""
    if action == sqlite3.SQLITE_FUNCTION:
        return second not in _REFUSED_FUNCTIONS
    if action == sqlite3.SQLITE_PRAGMA:
        return (first or "").lower() in _ALLOWED_PRAGMAS
    if action == sqlite3.SQLITE_UPDATE:
        # Opening a virtual table asks for this, and writes nothing.
        return first == "sqlite_master"
    return action in _READ_ACTIONS


def _is_about_writing(error: Exception) -> bool:
    if result_code(error) == sqlite3.SQLITE_READONLY:
        return True
    return "be modified" in str(error) or "it is a view" in str(error)


def _read_only_uri(file: str) -> str:
    return Path(file).as_uri() + "?mode=ro"


def _encode_rows(cursor: sqlite3.Cursor, offset: int, limit: int) -> bytes:
    if cursor.description is None:
        return _encode_error(Code.SQL_ERROR, "this is not a query", GIVE_ONE_SELECT)
    names = _make_unique([column[0] for column in cursor.description])
    too_long = f"returns more than {MAX_OUTPUT // _MIB} MiB"
    encoded_rows: list[bytes] = []
    size = 0
    has_more = b"false"
    for row in islice(cursor, offset, offset + limit + 1):
        if len(encoded_rows) == limit:
            has_more = b"true"
            break
        if (len(encoded_rows) + 1) * len(names) > MAX_VALUES:
            return _encode_too_large(f"returns more than {MAX_VALUES:,} values")
        # A huge row is not encoded only to find that it is too large.
        if size + sum(len(value) for value in row if isinstance(value, str | bytes)) > MAX_OUTPUT:
            return _encode_too_large(too_long)
        encoded = _encode(dict(zip(names, map(_as_json_value, row), strict=True))).encode()
        # What is sent is what counts, as an escape makes six bytes of one.
        size += len(encoded)
        if size > MAX_OUTPUT:
            return _encode_too_large(too_long)
        encoded_rows.append(encoded)
    return b'{"rows":[%b],"more":%b}' % (b",".join(encoded_rows), has_more)


def _make_unique(names: list[str]) -> list[str]:
    """Number the column names that a join repeats, as a JSON object would drop all but one."""
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        unique = name
        while unique in taken:
            repeats[name] += 1
            unique = f"{name}:{repeats[name] + 1}"
        taken[unique] = None
    return list(taken)


def _as_json_value(value: object) -> object:
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value


def _encode_error(code: Code, message: str, hint: str) -> bytes:
    error = {"code": code, "message": clipped(message, _LONGEST_MESSAGE), "hint": hint}
    return json.dumps({"error": error}).encode()


def _encode_too_large(excess: str) -> bytes:
    return _encode_error(Code.TOO_LARGE, f"the query {excess}", "select fewer rows or columns")


def _encode_out_of_memory() -> bytes:
    return _encode_too_large(f"needs more than {MAX_MEMORY // _MIB} MiB of memory")


if __name__ == "__main__":
    main()
