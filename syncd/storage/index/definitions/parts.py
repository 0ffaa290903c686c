"""What the index knows that lets a change be validated without the other definitions."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.layout import Slot
from syncd.storage.index.database import AMONG, Database

_USERS = """
SELECT d.file, d.kind, d.name FROM _references r JOIN _definitions d USING (file)
WHERE r.name = ? AND r.kind = ?"""
_NAMING_OTHERS = """
SELECT file FROM _references WHERE rowid IN
    (SELECT rowid FROM _references WHERE kind IN ('file', 'skill', 'glob'))
UNION SELECT file FROM _definitions WHERE id IN (SELECT id FROM _definitions WHERE kind = 'suite')
UNION SELECT file FROM _definitions
    WHERE kind = 'directive' AND name IN (SELECT name FROM _included_names)"""


class Finder:
    """Finds the files that may define a name, among those just edited and those in the index."""

    def __init__(self, database: Database, edited: Mapping[str, Slot]) -> None:
        self._database = database
        self._edited: dict[tuple[str, str], list[str]] = defaultdict(list)
        for file, slot in edited.items():
            self._edited[slot.kind, slot.name].append(file)

    def find(self, kind: str, name: str) -> list[str]:
        sql = "SELECT file FROM _definitions WHERE name = ? AND kind = ?"
        indexed = [row["file"] for row in self._database.rows(sql, name, kind)]
        return self._edited[kind, name] + indexed


def find_dependents(database: Database, names: Iterable[tuple[str, str]]) -> set[str]:
    """Return the files of all the definitions that depend on these, each a kind and a name."""
    files = set()
    seen = set(names)
    waiting = list(seen)
    while waiting:
        kind, name = waiting.pop()
        for row in database.rows(_USERS, name, kind):
            files.add(row["file"])
            # One directive takes only its name from another, so nothing passes on from there.
            if kind == row["kind"] == "directive":
                continue
            dependent = (row["kind"], row["name"])
            if dependent not in seen:
                seen.add(dependent)
                waiting.append(dependent)
    return files


class PartQueries:
    def __init__(self, database: Database) -> None:
        self.database = database

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See the index of one commit throughout, while the daemon may compile another."""
        self.database.run("BEGIN")
        try:
            yield
        finally:
            self.database.run("SELECT 1").connection.rollback()

    def read_commit(self) -> str | None:
        return self.database.value("SELECT commit_id FROM _meta") or None

    def read_found_hash(self) -> str:
        return self.database.value("SELECT found_hash FROM _meta") or ""

    def list_left_out(self) -> list[str]:
        return self.database.column("SELECT file FROM _left_out")

    def list_included_names(self) -> list[str]:
        return self.database.column("SELECT name FROM _included_names")

    def list_warnings(self) -> list[tuple[str, str]]:
        """List the file and the code of each diagnostic."""
        rows = self.database.rows("SELECT DISTINCT file, code FROM diagnostics")
        return [(file, code) for file, code in rows]

    def list_files_naming_others(self) -> list[str]:
        """List the suites, and the directives that name files or have an included file's name."""
        return self.database.column(_NAMING_OTHERS)

    def count_others(self, files: Iterable[str]) -> Counter[str]:
        """Count by kind the definitions, served or not, that are in none of these files."""
        listed = json.dumps(list(files))
        columns = ", ".join(f"count(*) FILTER (WHERE kind = '{kind}')" for kind in KINDS)
        counts = Counter[str]()
        for table in ("_definitions", "_left_out"):
            (totals,) = self.database.rows(f"SELECT {columns} FROM {table}")
            counts.update(dict(zip(KINDS, totals, strict=True)))
            sql = f"SELECT kind FROM {table} WHERE file {AMONG}"
            counts.subtract(self.database.column(sql, listed))
        return counts
