"""The process that runs one query: read-only, and limited in memory and output. JSON in, JSON out."""

import json
import math
import re
import sqlite3
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from syncd.base.wording import clipped, did_you_mean
from syncd.storage.index.chains.views import JOINED
from syncd.storage.index.definitions import views as definition_views
from syncd.storage.index.triggers import views as user_views
from syncd.storage.index.triggers.views import STANDINGS

MAX_MEMORY = 256 * 2**20
MAX_VALUE = 16 * 2**20
MAX_OUTPUT = 64 * 2**20
# A value of a few bytes in JSON takes hundreds in the caller's memory, so bytes alone are no limit.
MAX_VALUES = 1_000_000

# SQLite's own limit does not cover what Python makes of its values.
_MAX_PROCESS_MEMORY = 4 * MAX_MEMORY
_LONGEST_MESSAGE = 500
_ONE_SELECT = "give one SELECT, with a parameter for each `?`"

_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_FUNCTION,
)
_PRAGMAS = ("data_version", "table_info", "table_xinfo", "table_list", "index_list", "index_info")
_FUNCTIONS_REFUSED = ("load_extension", "fts3_tokenizer")
_VIEWS = definition_views.VIEWS | JOINED | user_views.VIEWS


def main() -> None:
    request = json.load(sys.stdin)
    _limit_process(request["seconds"])
    sys.stdout.buffer.write(_Query(request).reply())


def _limit_process(seconds: float) -> None:
    """The parent enforces the time limit. The one here ends a query whose parent was killed."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CPU: math.ceil(seconds) + 2, resource.RLIMIT_CORE: 0}
        if sys.platform == "linux":
            # Not RLIMIT_AS: git inherits this, and maps whole packs to find a file's times.
            limits[resource.RLIMIT_DATA] = _MAX_PROCESS_MEMORY
        for kind, most in limits.items():
            most = min(
                [most, *(now for now in resource.getrlimit(kind) if now != resource.RLIM_INFINITY)]
            )
            resource.setrlimit(kind, (most, most))


class _Query:
    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._was_refused = False
        self._ran_out_of_memory = False
        self._complaint: str | None = None
        self._connection = sqlite3.connect(
            _read_only(request["definitions"]), uri=True, isolation_level=None
        )

    def reply(self) -> bytes:
        try:
            self._prepare()
            return self._rows(
                self._connection.execute(self._request["query"], self._request["parameters"])
            )
        except MemoryError:
            return _out_of_memory()
        except (sqlite3.Error, ValueError, OverflowError) as error:
            return self._failure(error)

    def _prepare(self) -> None:
        connection = self._connection
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.execute(f"PRAGMA hard_heap_limit = {MAX_MEMORY}")
        connection.execute("ATTACH ? AS recorded", [_read_only(self._request["records"])])
        connection.create_function("holds", 2, self._holds, deterministic=True)
        connection.create_function("file_time", 2, _file_time(self._request), deterministic=True)
        columns = ", ".join(f'"{column}"' for column in STANDINGS)
        connection.execute(f"CREATE TEMP TABLE _standings ({columns}, PRIMARY KEY (name))")
        connection.executemany(
            f"INSERT INTO _standings VALUES ({', '.join('?' * len(STANDINGS))})",
            self._request["standings"],
        )
        for name, query in _VIEWS.items():
            connection.execute(f"CREATE TEMP VIEW {name} AS {query}")
        connection.execute("PRAGMA query_only = ON")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE)
        # mode=ro alone would still let ATTACH and VACUUM INTO write files.
        connection.set_authorizer(self._authorize)

    def _authorize(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        is_allowed = (
            (
                action in _READING
                and not (action == sqlite3.SQLITE_FUNCTION and second in _FUNCTIONS_REFUSED)
            )
            or (action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _PRAGMAS)
            # Opening a virtual table asks for this, and writes nothing.
            or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
        )
        self._was_refused |= not is_allowed
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

    def _holds(self, condition: object, state: object) -> bool:
        from syncd.core.definitions.conditions.parse_text import ConditionError

        try:
            values = json.loads(state) if isinstance(state, str) else {} if state is None else state
            if not isinstance(values, dict):
                raise ValueError(state)
            return condition is None or bool(_parsed(str(condition)).holds(values))
        except ConditionError as error:
            self._complaint = f"holds(): {error.message}"
            raise
        except RecursionError:
            self._complaint = "holds(): an argument nests too deeply"
            raise
        except MemoryError:
            self._ran_out_of_memory = True
            raise
        except ValueError:
            self._complaint = (
                """holds(): the state must be a JSON object, such as '{"tests.green": true}'"""
            )
            raise

    def _rows(self, cursor: sqlite3.Cursor) -> bytes:
        if cursor.description is None:
            return _error("sql-error", "this is not a query", _ONE_SELECT)
        names = _distinct([column[0] for column in cursor.description])
        offset, limit = self._request["offset"], self._request["limit"]
        encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
        rows: list[bytes] = []
        size, has_more = 0, False
        for row in islice(cursor, offset, offset + limit + 1):
            if has_more := len(rows) == limit:
                break
            if (len(rows) + 1) * len(names) > MAX_VALUES:
                return _too_large(f"returns more than {MAX_VALUES:,} values")
            # What is sent is what counts, as an escape makes six bytes of one. A huge row is not encoded to find out.
            least = sum(len(value) for value in row if isinstance(value, str | bytes))
            if size + least <= MAX_OUTPUT:
                rows.append(encode(dict(zip(names, map(_plain, row), strict=True))).encode())
                least = len(rows[-1])
            if (size := size + least) > MAX_OUTPUT:
                return _too_large(f"returns more than {MAX_OUTPUT // 2**20} MiB")
        return b'{"rows":[%b],"more":%b}' % (b",".join(rows), b"true" if has_more else b"false")

    def _failure(self, error: Exception) -> bytes:
        message, code = str(error), getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return json.dumps({"damage": message}).encode()
        if self._ran_out_of_memory:
            return _out_of_memory()
        if code == sqlite3.SQLITE_TOOBIG:
            return _too_large(f"builds a value of more than {MAX_VALUE // 2**20} MiB")
        if (
            self._was_refused
            or code == sqlite3.SQLITE_READONLY
            or "be modified" in message
            or "it is a view" in message
        ):
            return _error(
                "read-only", "sql only reads", "to change a definition, edit its YAML and commit it"
            )
        hint = _ONE_SELECT
        if message.startswith(("no such table", "no such column")):
            hint = self._naming_hint(message)
        elif "@>" in self._request["query"]:
            hint = "SQLite has no @>; write holds(CONDITION, STATE)"
        return _error("sql-error", self._complaint or message, hint)

    def _naming_hint(self, message: str) -> str:
        listed = self._connection.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' "
            "UNION SELECT name FROM recorded.sqlite_master WHERE type != 'index'"
        )
        tables = sorted([row[0] for row in listed if not row[0].startswith("_")] + list(_VIEWS))
        missing = message.rpartition(" ")[2].rpartition(".")[2]
        if "table" in message.partition(":")[0]:
            return did_you_mean(missing, tables, "the tables are " + ", ".join(tables))
        named = [
            table for table in tables if table in re.findall(r"\w+", self._request["query"].lower())
        ]
        if missing == "status" and "directive_path_steps" in named:
            return "a step has a status only within a project's walk; see the table walk_steps"
        columns = [
            row[1]
            for table in named
            for row in self._connection.execute(f"PRAGMA table_info({table})")
        ]
        known = (
            "the columns are " + ", ".join(dict.fromkeys(columns))
            if columns
            else "text goes in 'single quotes'"
        )
        return did_you_mean(missing, columns, known)


@lru_cache(maxsize=256)
def _parsed(condition: str) -> Any:
    from syncd.core.definitions.conditions.parse_map import parse_condition

    try:
        written = json.loads(condition)
    except ValueError:
        written = condition
    return parse_condition(written)


def _file_time(request: dict[str, Any]) -> Callable[[str, int], str | None]:
    """Times come from git's history, which is read only by a query that asks for them."""

    @cache
    def times() -> dict[str, tuple[str, str]]:
        from syncd.base.location import Location
        from syncd.storage.git.history import file_times

        return (
            file_times(Location(*request["location"]), request["commit"], request["folder"])
            if request["commit"]
            else {}
        )

    return lambda file, which: times().get(file, (None, None))[which]


def _read_only(file: str) -> str:
    return Path(file).as_uri() + "?mode=ro"


def _distinct(names: list[str]) -> list[str]:
    """A join repeats column names, and a JSON object would drop all but one."""
    taken: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for name in names:
        unique = name
        while unique in taken:
            uses[name] += 1
            unique = f"{name}:{uses[name] + 1}"
        taken[unique] = None
    return list(taken)


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _error(code: str, message: str, hint: str) -> bytes:
    return json.dumps(
        {"error": {"code": code, "message": clipped(message, _LONGEST_MESSAGE), "hint": hint}}
    ).encode()


def _too_large(what: str) -> bytes:
    return _error("too-large", f"the query {what}", "select fewer rows or columns")


def _out_of_memory() -> bytes:
    return _too_large(f"needs more than {MAX_MEMORY // 2**20} MiB of memory")


if __name__ == "__main__":
    main()
