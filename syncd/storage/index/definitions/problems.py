"""Reads what the validator found in one file."""

import json
from typing import NamedTuple

from syncd.base.replies.core import TraceEvent, Value
from syncd.storage.index.database import Database

_OF_FILE = """
SELECT code, severity, file, line, message, hint, step, trace, start_state FROM diagnostics
WHERE file = ? ORDER BY severity, line, "column", id"""


class FoundProblem(NamedTuple):
    code: str
    severity: str
    file: str
    line: int
    message: str
    hint: str
    step: str | None
    trace: list[TraceEvent]
    start_state: dict[str, Value]


def list_problems(database: Database, file: str) -> list[FoundProblem]:
    """List a file's errors, and then its warnings."""
    return [
        FoundProblem._make([*fields, json.loads(trace or "[]"), json.loads(start_state or "{}")])
        for *fields, trace, start_state in database.rows(_OF_FILE, file)
    ]
