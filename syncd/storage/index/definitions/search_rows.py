"""The rows that a definition puts in the search tables."""

from syncd.core.definitions.documents import Document
from syncd.storage.index.database import Database
from syncd.storage.index.definitions.search_words import prepare_text


def add_to_search(database: Database, row_id: int, name: str, document: Document) -> None:
    keywords = [*document.get("keywords", ()), document.get("category", "")]
    database.run(
        "INSERT INTO _search (rowid, name, keywords, description) VALUES (?, ?, ?, ?)",
        row_id,
        name,
        prepare_text("\n".join(keywords)),
        prepare_text(document.get("description", "")),
    )
    database.run(
        "INSERT INTO _search_instructions (rowid, instructions) VALUES (?, ?)",
        row_id,
        prepare_text(document.get("instructions", "")),
    )


def remove_from_search(database: Database, row_id: int) -> None:
    database.run("DELETE FROM _search WHERE rowid = ?", row_id)
    database.run("DELETE FROM _search_instructions WHERE rowid = ?", row_id)
