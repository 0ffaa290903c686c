"""Compiles eval results when they are first asked for, so that a walk never waits for them."""

import json
from collections import defaultdict
from collections.abc import Callable

from syncd.storage.git.store import Store
from syncd.storage.index.database import Database, Schema

_BATCH_SIZE = 200
_RECORDS = "SELECT body FROM _record_backlog CROSS JOIN records USING (id)"
_ANY = """
SELECT 1 FROM _record_backlog UNION ALL SELECT 1 FROM _snapshot_backlog
UNION ALL SELECT 1 FROM _unread_files LIMIT 1"""


class RecordsDatabase(Database):
    """The records index. Read its tables of eval results through `with_results`."""

    def __init__(self, folder: str, schema: Schema, compile_results: Callable[[], None]) -> None:
        super().__init__(folder, "records", schema)
        self._compile_results = compile_results

    def with_results(self) -> Database:
        """Return the index, with the results of all its records compiled."""
        if self.value(_ANY):
            self._compile_results()
        return self


def compile_backlog(database: Database, store: Store) -> None:
    """Fill the tables of results from all that waits. The caller holds the write lock."""
    from syncd.storage.index.evals.aggregate import Tally  # A walk has no use for it.

    tally = Tally(database, store)
    tally.snapshots.update(database.column("SELECT name FROM _snapshot_backlog"))
    bodies = database.run(_RECORDS)
    for batch in iter(lambda: bodies.fetchmany(_BATCH_SIZE), []):
        rows_by_table = defaultdict(list)
        for (body,) in batch:
            table, row = tally.row_for(json.loads(body))
            rows_by_table[table].append(row)
        for table, rows in rows_by_table.items():
            database.insert(table, rows)
    tally.settle()
    database.run("DELETE FROM _record_backlog")
    database.run("DELETE FROM _snapshot_backlog")
