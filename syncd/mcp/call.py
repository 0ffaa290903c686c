"""From a tool's arguments to its reply."""

from collections.abc import Mapping
from typing import Any

from syncd.base.actor import acting_as
from syncd.base.location import Location
from syncd.mcp.arguments import read_arguments
from syncd.mcp.hints import word_for_agent
from syncd.mcp.paging import page_options, take_page
from syncd.mcp.tool import Tool
from syncd.operations.dispatch import Dispatcher
from syncd.operations.pool import Pool

_MOST_IDLE = 8
# `next_offset` says this, and counts right when a page is cut short.
_MORE_ROWS = "there are more rows"


class Caller:
    """Calls tools on one worktree, for any number of threads."""

    def __init__(self, location: Location) -> None:
        self._dispatchers = Pool(lambda: Dispatcher(location), _MOST_IDLE)

    def call(
        self, tool: Tool, given: Mapping[str, Any], actor: str | None = None
    ) -> dict[str, Any]:
        arguments = read_arguments(tool, given)
        with acting_as(actor), self._dispatchers.borrow() as dispatcher:
            reply = _run_paged(dispatcher, tool, arguments)
            warnings = [word_for_agent(hint) for hint in dispatcher.warning_hints]
        warnings = [warning for warning in warnings if not warning.startswith(_MORE_ROWS)]
        if warnings:
            reply["warnings"] = warnings
        return reply

    def close(self) -> None:
        self._dispatchers.close()


def _run_paged(dispatcher: Dispatcher, tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    if tool.page:
        limit = arguments["limit"]
        # One more than is wanted shows whether there is another page.
        arguments["limit"] = limit + 1
        items = dispatcher.run(tool.operation, **arguments)
        page, next_offset = take_page(items, arguments.get("offset", 0), limit)
        return {tool.page: page, "next_offset": next_offset}
    if tool.has_options:
        offset = arguments.pop("offset", 0)
        return page_options(dispatcher.run(tool.operation, **arguments), offset)
    return dict(dispatcher.run(tool.operation, **arguments))
