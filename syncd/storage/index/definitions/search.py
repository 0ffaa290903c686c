"""Full-text search. What the user types is always words to look for, never FTS5 syntax."""

import re

from syncd.base.replies.core import Match
from syncd.storage.index.database import Database
from syncd.storage.index.definitions.queries import as_match
from syncd.storage.index.definitions.tables import normal_keyword

_MOST_WORDS = 32
_SELECT = "SELECT d.kind, d.name, d.description, d.file FROM _definitions d"
_EXACT = f"""{_SELECT}
WHERE (d.name = replace(?1, ' ', '_') OR d.file IN (SELECT file FROM _keywords WHERE keyword = ?1))
AND d.kind = coalesce(?2, d.kind) ORDER BY d.name != replace(?1, ' ', '_'), d.kind, d.name LIMIT ?3"""
_RANKED = f"""{_SELECT} JOIN _search ON _search.rowid = d.id
WHERE _search MATCH ?1 AND d.kind = coalesce(?2, d.kind) ORDER BY bm25(_search, 8, 8, 3, 1), d.kind, d.name LIMIT ?3"""
_INSIDE_WORDS = f"""{_SELECT} JOIN _search s ON s.rowid = d.id
WHERE instr(lower(s.name || ' ' || s.keywords || ' ' || s.description || ' ' || s.instructions), lower(?1))
AND d.kind = coalesce(?2, d.kind) ORDER BY d.kind, d.name LIMIT ?3"""


def search(database: Database, text: str, kind: str | None, limit: int) -> list[Match]:
    """Exact names and keywords first. Then definitions with all the words; failing that, with any of them."""
    words = [f'"{word}"' for word in re.findall(r"[^\W_]+", text)[:_MOST_WORDS]]
    exact = database.rows(_EXACT, normal_keyword(text), kind, limit)
    ranked = []
    if words:
        ranked = database.rows(_RANKED, " ".join(words), kind, limit)
        ranked = ranked or database.rows(_RANKED, " OR ".join(words), kind, limit)
    # This finds the start of a word, and text in scripts that put no spaces between words.
    rows = exact + ranked or database.rows(_INSIDE_WORDS, text.strip(), kind, limit)
    return list({row["file"]: as_match(row) for row in rows}.values())[:limit]
