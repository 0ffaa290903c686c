"""Compares an index, row by row, with one that was just built from git."""

import hashlib

from syncd.storage.index.database import Database

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_search_*'"
# A definition's row number follows the order of arrival.
_DEFINITIONS = """
SELECT d.file, key, kind, d.name, d.description, document, checksum, s.*, i.* FROM _definitions d
LEFT JOIN _search s ON s.rowid = id LEFT JOIN _search_instructions i ON i.rowid = id"""
_QUERIES = {"_definitions": _DEFINITIONS}


def find_difference(kept: Database, rebuilt: Database) -> str | None:
    """Say how `kept` is damaged, or return None if it is sound and has the same rows."""
    if kept.value("PRAGMA integrity_check(1)") != "ok":
        return "SQLite finds its structure damaged"
    for (table,) in rebuilt.rows(_TABLES):
        query = _QUERIES.get(table, f"SELECT * FROM {table}")
        if _sum_rows(kept, query) != _sum_rows(rebuilt, query):
            return f"its table {table} differs from what git holds"
    return None


def has_other_summaries(kept: Database, rebuilt: Database) -> bool:
    """Return whether two parse caches disagree on any content that both have seen."""
    for key, summary in rebuilt.run("SELECT key, summary FROM memo"):
        if kept.value("SELECT summary FROM memo WHERE key = ?", key) not in (None, summary):
            return True
    return False


def _sum_rows(database: Database, query: str) -> int:
    """Add up the rows' hashes, which takes no memory and does not depend on their order."""
    total = 0
    for row in database.run(query):
        total += int.from_bytes(hashlib.blake2b(repr(tuple(row)).encode(), digest_size=16).digest())
    return total
