"""Ranks definitions by the words of a request, with BM25.

Names, keywords and descriptions are in one table, and instructions in another. So long
instructions do not water down a good description, and cannot outweigh one.
"""

import heapq
import json
import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from syncd.base.replies.core import Match
from syncd.storage.index.database import AMONG, Database
from syncd.storage.index.definitions.queries import as_match
from syncd.storage.index.definitions.search_words import Term, list_terms, prepare_text
from syncd.storage.index.definitions.tables import normalize_keyword

Scores = dict[int, float]  # By the id in `_definitions`. More is better.

# Past this many hits, the commonest words are left out. They cost the most, and tell the least.
_MOST_HITS = 8_000
# Up to this many candidates, SQLite is faster if it is told which they are.
_FEW_CANDIDATES = 1_000

_SAME_KEYWORD = 1.0
_SAME_WORDS_IN_NAME = 2.0
_SAME_NAME = 3.0


class _Table(NamedTuple):
    name: str
    column_weights: str
    weight: float


_TABLES = (
    _Table("_search", column_weights="3, 3, 1", weight=1),  # Name, keywords and description.
    _Table("_search_instructions", column_weights="1", weight=0.75),
)


class _Lookup(NamedTuple):
    hits: int
    table: _Table
    term: Term


def list_ids_of_kind(database: Database, kind: str) -> set[int]:
    return set(database.column("SELECT id FROM _definitions WHERE kind = ?", kind))


def list_ids_of_directives(database: Database, names: Collection[str]) -> set[int]:
    sql = f"SELECT id FROM _definitions WHERE kind = 'directive' AND name {AMONG}"
    return set(database.column(sql, json.dumps(list(names))))


def list_manual_only(database: Database) -> dict[int, str]:
    """Return the names of the directives that only a person may invoke, by their ids."""
    sql = """
        SELECT d.id, d.name FROM directives CROSS JOIN _definitions d USING (file)
        WHERE manual_only"""
    return dict(database.rows(sql))


def score_exact(database: Database, text: str) -> Scores:
    """Score what has `text` for a keyword, and higher what has it for its name."""
    keyword = normalize_keyword(text)
    sql = "SELECT d.id FROM _keywords JOIN _definitions d USING (file) WHERE keyword = ?"
    scores = {row["id"]: _SAME_KEYWORD for row in database.rows(sql, keyword)}

    words = keyword.replace("-", " ").split()
    sql = "SELECT id FROM _definitions WHERE name IN (?, ?)"
    scores |= {
        row["id"]: _SAME_WORDS_IN_NAME
        for row in database.rows(sql, "_".join(words), "-".join(words))
    }
    # Two names may differ only in their dashes.
    sql = "SELECT id FROM _definitions WHERE name = ?"
    return scores | {row["id"]: _SAME_NAME for row in database.rows(sql, text.strip().casefold())}


def score_words(database: Database, text: str, among: Collection[int] | None) -> Scores:
    """Score what has any word of `text`. The scores may include others than `among`."""
    total = database.value("SELECT count(*) FROM _definitions")
    lookups = [
        _Lookup(_count_hits(database, table, term), table, term)
        for term in list_terms(text)
        for table in _TABLES
    ]
    scores: Scores = defaultdict(float)
    hits_read = 0
    for lookup in sorted(lookup for lookup in lookups if lookup.hits):
        if hits_read and hits_read + lookup.hits > _MOST_HITS and not _is_few(among):
            break
        weight = lookup.table.weight * lookup.term.weight * _correct_rarity(lookup.hits, total)
        for row_id, score in _read_hits(database, lookup, among):
            scores[row_id] += weight * score
        hits_read += lookup.hits
    return dict(scores)


def score_inside_words(database: Database, text: str) -> Scores:
    """Find `text` as it stands, even in the middle of a word. This reads every definition."""
    needle = prepare_text(text).strip()
    if not needle:
        return {}
    sql = """
        SELECT rowid FROM _search
        WHERE instr(lower(name || ' ' || keywords || ' ' || description), lower(?1))
        UNION SELECT rowid FROM _search_instructions WHERE instr(lower(instructions), lower(?1))"""
    return {row[0]: 1.0 for row in database.rows(sql, needle)}


def list_best(database: Database, scores: Mapping[int, float], limit: int) -> list[Match]:
    """Return the matches with the highest scores. Those that tie are in order of kind and name."""
    if not scores:
        return []
    lowest = heapq.nlargest(limit, scores.values())[-1]
    ids = [row_id for row_id, score in scores.items() if score >= lowest]
    sql = f"SELECT id, kind, name, description, file FROM _definitions WHERE id {AMONG}"
    rows = database.rows(sql, json.dumps(ids))
    rows.sort(key=lambda row: (-scores[row["id"]], row["kind"], row["name"]))
    return [as_match(row) for row in rows[:limit]]


def _is_few(among: Collection[int] | None) -> bool:
    return among is not None and len(among) <= _FEW_CANDIDATES


def _count_hits(database: Database, table: _Table, term: Term) -> int:
    sql = f"SELECT count(*) FROM {table.name} WHERE {table.name} MATCH ?"
    return int(database.value(sql, term.query))


def _read_hits(
    database: Database, lookup: _Lookup, among: Collection[int] | None
) -> list[tuple[int, float]]:
    name = lookup.table.name
    sql = f"SELECT rowid, -bm25({name}, {lookup.table.column_weights}) FROM {name}(?)"
    if among is None or not _is_few(among):
        return database.rows(sql, lookup.term.query)
    # Without the `+`, SQLite would search again for each id.
    return database.rows(f"{sql} WHERE +rowid {AMONG}", lookup.term.query, json.dumps(list(among)))


def _correct_rarity(hits: int, total: int) -> float:
    """Return the factor that turns FTS5's weight for a word's rarity into Lucene's.

    FTS5's is next to nothing for a word in half of the rows, as any word is in a library of two.
    """
    odds = (max(total - hits, 0) + 0.5) / (hits + 0.5)
    in_fts5 = math.log(odds) if odds > 1 else 1e-6
    return math.log(1 + odds) / in_fts5
