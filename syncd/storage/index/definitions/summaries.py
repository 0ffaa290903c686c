"""Reads what a ranking by meaning needs of the definitions."""

import json

from syncd.storage.index.database import Database


def read_version(database: Database) -> str:
    """Return text that changes whenever a definition or its id does."""
    return database.value("SELECT group_concat(id || file || key) FROM _definitions") or ""


def read_summaries(database: Database) -> dict[int, str]:
    """Return the text that stands for each definition in a ranking by meaning."""
    sql = """
        SELECT id, name, description, json_extract(document, '$.keywords') FROM _definitions"""
    summaries = {}
    for row_id, name, description, keywords in database.rows(sql):
        title = name.replace("_", " ").replace("-", " ")
        summaries[row_id] = f"{title}: {description}"
        if keywords:
            summaries[row_id] += " " + ", ".join(json.loads(keywords))
    return summaries
