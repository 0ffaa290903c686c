"""The lines of chains and their contracts, and gates' evaluations, in the records index."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from syncd.base.replies.core import Conflict
from syncd.core.engine.chain import Stand
from syncd.storage.index.database import AMONG, Database
from syncd.storage.records.summaries import summarise

Record = dict[str, Any]

# Two clones that pin a chain to the same definitions have no quarrel.
_CONFLICTS = """
SELECT l.line, l.id, coalesce(h.record, c.record), r.author, r.time, r.body
FROM _chain_lines l JOIN records r USING (id)
LEFT JOIN _contract_heads h USING (line) LEFT JOIN _chain_heads c USING (line)
WHERE l.lost = 1 AND NOT EXISTS (SELECT 1 FROM _chain_lines later WHERE later.previous = l.id)
AND (c.line IS NULL OR c.snapshot != l.snapshot) AND NOT (h.line IS NOT NULL AND h.criteria LIKE 'chain %')
ORDER BY r.time DESC, l.id"""


def line_of(record: Record) -> str:
    if record["type"] == "evaluation":
        return f"{record['walk'] or record['path']}/{record['step']}"
    return (
        f"{record['chain']}/{record['contract']}"
        if record["type"] == "contract"
        else str(record["chain"])
    )


def as_conflict(row: Any) -> Conflict:
    project, record, winner, author, time, body = row
    return Conflict(
        project=project,
        record=record,
        winner=winner,
        author=author,
        time=time,
        summary=summarise(json.loads(body)),
    )


def winner_and_losers(ranked: Sequence[Any]) -> tuple[str, list[str]]:
    """Of a line's rows (id, previous, sequence), best first: the head, and those that it does not descend from."""
    rest = {row["id"]: row for row in ranked}
    head = at = ranked[0]["id"]
    while at in rest:
        earliest = rest.pop(at)
        at = earliest["previous"]
    # Below a record that is missing or not understood, nothing can be said about who lost.
    return head, [name for name, row in rest.items() if row["sequence"] >= earliest["sequence"]]


def settle_lines(database: Database, lines: Iterable[str]) -> None:
    """Of forked lines, one that passed wins, then the longer, then the one that ends in the smaller id."""
    sql = "SELECT id, previous, sequence FROM _chain_lines WHERE line = ? ORDER BY passes DESC, sequence DESC, id"
    for line in lines:
        winner, losers = winner_and_losers(database.rows(sql, line))
        (head,) = database.bodies("records WHERE id = ?", winner)
        database.run(
            f"UPDATE _chain_lines SET lost = id {AMONG} WHERE line = ?", json.dumps(losers), line
        )
        database.insert(
            f"_{head['type']}_heads", [{"stopped": False} | head | {"line": line, "record": winner}]
        )


class ChainRecords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def started(self) -> list[str]:
        return [
            row[0] for row in self._database.rows("SELECT line FROM _chain_heads ORDER BY line")
        ]

    def snapshot_of(self, chain: str) -> str | None:
        found: str | None = self._database.value(
            "SELECT snapshot FROM _chain_heads WHERE line = ?", chain
        )
        return found

    def is_stopped(self, chain: str) -> bool:
        return bool(self._database.value("SELECT stopped FROM _chain_heads WHERE line = ?", chain))

    def snapshots_of(self, chain: str) -> set[str]:
        """Each that it has ever been pinned to."""
        return {
            row[0]
            for row in self._database.rows(
                "SELECT snapshot FROM _chain_lines WHERE line = ?", chain
            )
        }

    def head(self, chain: str, contract: str | None = None) -> Record | None:
        table, line = (
            ("_contract_heads", f"{chain}/{contract}") if contract else ("_chain_heads", chain)
        )
        return self._database.body(
            f"{table} h JOIN records r ON r.id = h.record WHERE line = ?", line
        )

    def stands(self, chain: str) -> dict[str, Stand]:
        columns = "contract, status, agent, worktree, expires, criteria, work, feedback IS NOT NULL"
        cursor = self._database.run(f"SELECT {columns} FROM _contract_heads WHERE chain = ?", chain)
        cursor.row_factory = None
        return {row[0]: Stand._make(row[1:]) for row in cursor}

    def claimed_in(self, worktree: str) -> list[tuple[str, str, str]]:
        """Each claim that has not been ended, with when it expires. The latest comes first."""
        sql = """SELECT chain, contract, expires FROM _contract_heads
            WHERE worktree = ? AND expires > '' ORDER BY record DESC"""
        return [tuple(row) for row in self._database.rows(sql, worktree)]

    def worked_on_in(self, worktree: str | None, contract: str) -> list[str]:
        """The chains where this contract was last claimed from that worktree, or any. Open claims come first."""
        sql = """SELECT chain FROM _contract_heads WHERE contract = ? AND worktree = coalesce(?, worktree)
            ORDER BY expires IS NULL, record DESC"""
        return [row[0] for row in self._database.rows(sql, contract, worktree)]

    def spawners(self, chain: str) -> list[tuple[str, str]]:
        sql = """SELECT line, contract FROM _pinned_contracts JOIN _chain_heads USING (snapshot)
            WHERE spawns = ? ORDER BY line"""
        return [tuple(row) for row in self._database.rows(sql, chain)]

    def history(self, line: str, limit: int) -> list[Record]:
        """Of one contract, or of a chain with all its contracts. The newest comes first."""
        clause = "_chain_lines l JOIN records r USING (id) WHERE (line = ?1 OR (line > ?1 || '/' AND line < ?1 || '0'))"
        return self._database.bodies(
            f"{clause} AND NOT lost ORDER BY r.id DESC LIMIT ?2", line, limit
        )

    def evaluation(self, name: str | None) -> Record | None:
        return self._database.body("_evaluations JOIN records r USING (id) WHERE id = ?", name)

    def evaluations_named(self, ending: str) -> list[Record]:
        return self._database.bodies(
            "_evaluations JOIN records r USING (id) WHERE substr(id, -length(?1)) = ?1 LIMIT 2",
            ending,
        )

    def evaluation_count(self, line: str) -> int:
        return int(
            self._database.value(
                "SELECT count(*) FROM _evaluations WHERE line = ? AND replaces IS NULL", line
            )
        )

    def conflicts(self) -> list[Conflict]:
        return list(map(as_conflict, self._database.rows(_CONFLICTS)))
