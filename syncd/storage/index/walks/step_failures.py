"""How often one step has failed."""

from syncd.storage.index.database import Database

_FAILURES = """
SELECT count(*) FILTER (WHERE outcome = 'failure'), count(*)
FROM visits WHERE path_id = ? AND step_id = ?"""


def count_step_failures(database: Database, path: str, step: str) -> tuple[int, int]:
    """Return how many visits failed, and how many there were."""
    [(failures, visits)] = database.rows(_FAILURES, path, step)
    return failures, visits
