"""Walks, newest first, a page at a time. Only the records of that page are read."""

from syncd.storage.index.database import Database
from syncd.storage.records.project_record import ProjectRecord

_LAST_RECORDS = """
(SELECT id AS walk FROM _starts WHERE {condition} ORDER BY id DESC LIMIT ?2 OFFSET ?3) page
CROSS JOIN records r ON r.id = (
  SELECT id FROM _lines WHERE walk = page.walk ORDER BY lost, sequence DESC, id LIMIT 1)
ORDER BY page.walk DESC"""


def count_walks(database: Database, path: str | None) -> int:
    return int(database.value(f"SELECT count(*) FROM _starts WHERE {_match_path(path)}", path))


def count_walks_by_path(database: Database) -> dict[str, int]:
    return dict(database.rows("SELECT path, count(*) FROM _starts GROUP BY path"))


def list_last_records(
    database: Database, path: str | None, limit: int, offset: int = 0
) -> list[ProjectRecord]:
    """Return the last record of each walk of a path, or of any path."""
    clause = _LAST_RECORDS.format(condition=_match_path(path))
    return [ProjectRecord.from_json(body) for body in database.bodies(clause, path, limit, offset)]


def _match_path(path: str | None) -> str:
    # With both cases in one condition, SQLite would not use the index.
    return "?1 IS NULL" if path is None else "path = ?1"
