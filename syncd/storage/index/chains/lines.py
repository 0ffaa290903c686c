"""Lines of records, and which record wins where two clones have forked a line.

A chain has a line, and so has each of its contracts. Each record names the one before it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Row
from typing import Any, NamedTuple

from syncd.base.replies.core import Conflict
from syncd.storage.index.database import AMONG, Database
from syncd.storage.records.summaries import summarise_stored

# A fork that passed wins, then the longer one, then the one that ends in the smaller id.
_BEST_FIRST = """
SELECT id, previous, sequence FROM _chain_lines WHERE line = ?
ORDER BY passes DESC, sequence DESC, id"""


class Ranking(NamedTuple):
    winner: str
    losers: list[str]


def name_line(record: Mapping[str, Any]) -> str:
    """Name the line that a chain, contract or evaluation record belongs to."""
    if record["type"] == "evaluation":
        return f"{record['walk'] or record['path']}/{record['step']}"
    if record["type"] == "contract":
        return f"{record['chain']}/{record['contract']}"
    return str(record["chain"])


def rank_records(best_first: Sequence[Row]) -> Ranking:
    """Find a line's head, and the records that it does not descend from.

    Each row has a record's `id`, `previous` and `sequence`.
    """
    others = {row["id"]: row for row in best_first}
    winner = ancestor = best_first[0]["id"]
    while ancestor in others:
        earliest = others.pop(ancestor)
        ancestor = earliest["previous"]
    # Below a record that is missing or not understood, nothing can be said about who lost.
    losers = [name for name, row in others.items() if row["sequence"] >= earliest["sequence"]]
    return Ranking(winner, losers)


def settle_lines(database: Database, lines: Iterable[str]) -> None:
    """Store the head of each of these lines, and mark the records that lost to it."""
    for line in lines:
        winner, losers = rank_records(database.rows(_BEST_FIRST, line))
        mark_losers = f"UPDATE _chain_lines SET lost = id {AMONG} WHERE line = ?"
        database.run(mark_losers, json.dumps(losers), line)
        [head] = database.bodies("records WHERE id = ?", winner)
        row = {"stopped": False, **head, "line": line, "record": winner}
        database.insert(f"_{head['type']}_heads", [row])


def describe_conflict(row: Row) -> Conflict:
    project, record, winner, author, time, body = row
    return Conflict(
        project=project,
        record=record,
        winner=winner,
        author=author,
        time=time,
        summary=summarise_stored(json.loads(body)),
    )
