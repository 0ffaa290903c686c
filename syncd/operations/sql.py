"""The operation that runs a user's SQL over both indexes."""

from collections.abc import Mapping, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Hint
from syncd.base.replies.core import Value
from syncd.core.definitions.layout import Layout
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.storage.index.database import as_json
from syncd.storage.index.sql.query import run_query
from syncd.storage.index.triggers.views import STANDINGS

_MAX_TIMEOUT_SECONDS = 3600
_EXAMPLE = '"select name from directives"'


def sql(
    checkout: Checkout,
    query: str,
    parameters: Sequence[Value | None] | Mapping[str, Value | None] = (),
    *,
    limit: int = 10_000,
    offset: int = 0,
    timeout: float = 10,
    worktree: bool = False,
) -> list[dict[str, Any]]:
    """Run one read-only query. A list fills its `?` marks, and a map its `:name` marks.

    Rows past `limit` are left off, with a warning. `timeout` is in seconds.
    """
    require_positive("limit", limit)
    require_positive("offset", offset, least=0)
    if not 0 < timeout <= _MAX_TIMEOUT_SECONDS:
        advice = f"give seconds, up to {_MAX_TIMEOUT_SECONDS}"
        raise UsageError(Code.BAD_NUMBER, f"timeout cannot be {timeout}", advice)
    if not query.strip():
        hint = Hint(f"try: syncd sql {_EXAMPLE}", for_agent=f"try: `sql` with {_EXAMPLE}")
        raise UsageError(Code.SQL_ERROR, "the query is empty", hint)

    definitions = checkout.definitions(worktree)
    # Working out each automation's status is slow, and only the views of user directives show it.
    needs_standings = "user_directive" in query.lower()
    request = {
        "definitions": definitions.database.file,
        "records": checkout.records().database.with_results().file,
        "location": checkout.location,
        "commit": definitions.commit,
        "folder": Layout(definitions.config or {}).folders()[0],
        "standings": _list_standings(checkout, worktree=worktree) if needs_standings else [],
        "query": query,
        "parameters": dict(parameters) if isinstance(parameters, Mapping) else list(parameters),
        "limit": limit,
        "offset": offset,
    }
    rows, has_more = run_query(request, timeout)
    if has_more:
        checkout.warn(
            f"there are more rows than the limit of {limit:,}; "
            f"raise it, or go on from offset {offset + limit}"
        )
    return rows


def _list_standings(checkout: Checkout, *, worktree: bool) -> list[list[object]]:
    """Return the rows of `_standings`: the status of each automation in this clone."""
    from syncd.triggers.automations import list_automations

    rows = []
    for automation in list_automations(checkout, worktree=worktree):
        cells = {**automation, "trigger": as_json(automation["trigger"])}
        rows.append([cells[column] for column in STANDINGS])
    return rows
