"""From a tool's arguments to its reply."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from syncd.base.location import Location
from syncd.mcp.arguments import settle
from syncd.mcp.hints import reworded
from syncd.mcp.paging import page_of, with_options_paged
from syncd.mcp.tool import Tool
from syncd.operations.dispatch import Dispatcher

# `next_offset` says this, and counts right when a page is cut short.
_MORE_ROWS = "there are more rows"


class Caller:
    """Safe for many threads: each call borrows a dispatcher, so a slow one holds up no other."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._idle: deque[Dispatcher] = deque()

    def call(self, tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
        arguments = settle(tool, given)
        if tool.page:
            # One more than is wanted shows whether there is another page.
            limit = arguments["limit"]
            found, warnings = self._dispatch(tool.name, arguments | {"limit": limit + 1})
            page, following = page_of(found, arguments.get("offset", 0), limit)
            reply = {tool.page: page, "next_offset": following}
        elif tool.has_options:
            offset = arguments.pop("offset", 0)
            position, warnings = self._dispatch(tool.name, arguments)
            reply = with_options_paged(position, offset)
        else:
            reply, warnings = self._dispatch(tool.name, arguments)
        if warnings := [
            reworded(warning) for warning in warnings if not warning.startswith(_MORE_ROWS)
        ]:
            reply["warnings"] = warnings
        return reply

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _dispatch(self, operation: str, arguments: dict[str, Any]) -> tuple[Any, list[str]]:
        try:
            dispatcher = self._idle.pop()  # The last one used has the warmest caches.
        except IndexError:
            dispatcher = Dispatcher(self._location)
        try:
            return dispatcher.call(operation, **arguments), dispatcher.warnings
        finally:
            self._idle.append(dispatcher)
