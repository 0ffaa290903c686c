"""Finds the directives that apply to a file."""

import json

from syncd.base.replies.core import Match
from syncd.core.definitions.instructions.reach import build_file_scope
from syncd.storage.index.database import Database
from syncd.storage.index.definitions.queries import as_match

_WITH_A_REACH = """
SELECT 'directive' AS kind, name, description, file, applies_to, always_applies FROM directives
WHERE (always_applies OR applies_to != '[]') AND NOT manual_only
ORDER BY always_applies, name"""


def list_applying(database: Database, file: str) -> list[Match]:
    """List the directives whose scope singles out `file`, and then those for any file."""
    specific = []
    general = []
    for row in database.rows(_WITH_A_REACH):
        scope = build_file_scope(tuple(json.loads(row["applies_to"])))
        if scope.names(file):
            specific.append(as_match(row))
        elif row["always_applies"] or scope.allows(file):
            general.append(as_match(row))
    return specific + general
