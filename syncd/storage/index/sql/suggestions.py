"""Advice for a query that SQLite could not run."""

import re
import sqlite3

from syncd.base.wording import did_you_mean

GIVE_ONE_SELECT = "give one SELECT, with a parameter for each `?`"

_LIST_TABLES = """
SELECT name FROM sqlite_master WHERE type = 'table'
UNION SELECT name FROM recorded.sqlite_master WHERE type != 'index'
UNION SELECT name FROM temp.sqlite_master WHERE type = 'view'"""


def suggest_fix(connection: sqlite3.Connection, query: str, message: str) -> str:
    """Return a hint for SQLite's `message` about `query`."""
    missing_name = message.rpartition(" ")[2].rpartition(".")[2]
    if message.startswith("no such table"):
        tables = _list_public_tables(connection)
        return did_you_mean(missing_name, tables, "the tables are " + ", ".join(tables))
    if message.startswith("no such column"):
        return _suggest_column(connection, query, missing_name)
    if "@>" in query:
        return "SQLite has no @>; write holds(CONDITION, STATE)"
    return GIVE_ONE_SELECT


def _suggest_column(connection: sqlite3.Connection, query: str, missing_name: str) -> str:
    words = re.findall(r"\w+", query.lower())
    tables = [table for table in _list_public_tables(connection) if table in words]
    if missing_name == "status" and "directive_path_steps" in tables:
        return "a step has a status only within a project's walk; see the table walk_steps"
    columns = [
        name
        for table in tables
        for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")
    ]
    if not columns:
        return "text goes in 'single quotes'"
    listing = ", ".join(dict.fromkeys(columns))
    return did_you_mean(missing_name, columns, f"the columns are {listing}")


def _list_public_tables(connection: sqlite3.Connection) -> list[str]:
    return sorted(name for (name,) in connection.execute(_LIST_TABLES) if not name.startswith("_"))
