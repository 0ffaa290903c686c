"""Full-text search. What the user types is always words to look for, never FTS5 syntax."""

import re

from syncd.base.replies.core import Match
from syncd.storage.index.database import Database
from syncd.storage.index.definitions.queries import as_match
from syncd.storage.index.definitions.tables import normalize_keyword

_MOST_WORDS = 32

# Each query takes the text, a kind or NULL, and a limit.
_SELECT = "SELECT d.kind, d.name, d.description, d.file FROM _definitions d"

_EXACT = f"""{_SELECT}
WHERE (d.name = replace(?1, ' ', '_') OR d.file IN (SELECT file FROM _keywords WHERE keyword = ?1))
  AND d.kind = coalesce(?2, d.kind)
ORDER BY d.name != replace(?1, ' ', '_'), d.kind, d.name LIMIT ?3"""

_RANKED = f"""{_SELECT} JOIN _search ON _search.rowid = d.id
WHERE _search MATCH ?1 AND d.kind = coalesce(?2, d.kind)
ORDER BY bm25(_search, 8, 8, 3, 1), d.kind, d.name LIMIT ?3"""

_INSIDE_WORDS = f"""{_SELECT} JOIN _search s ON s.rowid = d.id
WHERE instr(
    lower(s.name || ' ' || s.keywords || ' ' || s.description || ' ' || s.instructions), lower(?1))
  AND d.kind = coalesce(?2, d.kind)
ORDER BY d.kind, d.name LIMIT ?3"""


def search(database: Database, text: str, kind: str | None, limit: int) -> list[Match]:
    """Find exact names and keywords, then definitions with all the words, or else with any."""
    rows = database.rows(_EXACT, normalize_keyword(text), kind, limit)
    words = [f'"{word}"' for word in re.findall(r"[^\W_]+", text)[:_MOST_WORDS]]
    if words:
        with_all_words = database.rows(_RANKED, " ".join(words), kind, limit)
        rows += with_all_words or database.rows(_RANKED, " OR ".join(words), kind, limit)
    if not rows:
        # This finds the start of a word, and text in scripts that put no spaces between words.
        rows = database.rows(_INSIDE_WORDS, text.strip(), kind, limit)
    matches_by_file = {row["file"]: as_match(row) for row in rows}
    return list(matches_by_file.values())[:limit]
