"""SQL over both indexes."""

from collections.abc import Mapping, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.core.definitions.layout import Layout
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.storage.index.database import as_json
from syncd.storage.index.sql.query import run_query
from syncd.storage.index.triggers.views import STANDINGS

_LONGEST_TIMEOUT = 3600


def sql(
    checkout: Checkout,
    query: str,
    *,
    parameters: Sequence[Any] | Mapping[str, Any] = (),
    limit: int = 10_000,
    offset: int = 0,
    timeout: float = 10,
    worktree: bool = False,
) -> list[dict[str, Any]]:
    """Runs one read-only query. Rows past `limit` are left off, with a warning."""
    require_positive("limit", limit)
    require_positive("offset", offset, 0)
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise UsageError(
            Code.BAD_NUMBER,
            f"timeout cannot be {timeout}",
            f"give seconds, up to {_LONGEST_TIMEOUT}",
        )
    if not query.strip():
        raise UsageError(
            Code.SQL_ERROR, "the query is empty", 'try: syncd sql "select name from directives"'
        )
    definitions = checkout.definitions(worktree)
    request = {
        "definitions": definitions.database.file,
        "records": checkout.records().database.file,
        "location": checkout.location,
        "commit": definitions.commit,
        "folder": Layout(definitions.config or {}).folders()[0],
        "standings": _standings(checkout, worktree) if "user_directive" in query.lower() else [],
        "query": query,
        "parameters": dict(parameters) if isinstance(parameters, Mapping) else list(parameters),
        "limit": limit,
        "offset": offset,
    }
    rows, has_more = run_query(request, timeout)
    if has_more:
        checkout.warn(
            f"there are more rows than the limit of {limit:,}; raise it, or go on from offset {offset + limit}"
        )
    return rows


def _standings(checkout: Checkout, worktree: bool) -> list[list[object]]:
    from syncd.triggers.activate import automations

    rows = (
        dict(one) | {"trigger": as_json(one["trigger"])} for one in automations(checkout, worktree)
    )
    return [[row[column] for column in STANDINGS] for row in rows]
