"""From a tool's arguments to its reply."""

import os
import threading
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from syncd.base.actor import acting_as
from syncd.base.location import Location
from syncd.core.engine.walk_state import ENDED
from syncd.mcp.hints import word_for_agent
from syncd.mcp.paging import page_failures, page_options, take_page
from syncd.mcp.progress import Progress
from syncd.mcp.repeats import GatedCall
from syncd.mcp.tool import Tool
from syncd.mcp.worktrees import Choice
from syncd.operations import registry
from syncd.operations.dispatch import Dispatcher
from syncd.operations.pool import Pool
from syncd.walks.elsewhere import explain_walk_elsewhere

_MOST_IDLE = 8
# `next_offset` says this, and counts right when a page is cut short.
_MORE_ROWS = "there are more rows"
_WITHOUT_A_WALK = ("idle", *ENDED)


class Request(NamedTuple):
    tool: Tool
    arguments: Mapping[str, Any]  # As the operation takes them.
    actor: str | None
    worktree: Choice


class Caller:
    """Calls tools on a repository's worktrees, for any number of threads."""

    def __init__(self, home: Location) -> None:
        self._home = home
        self._has_left_home = False
        self._pools: dict[Location, Pool[Dispatcher]] = {}
        self._lock = threading.Lock()

    def call(self, request: Request, progress: Progress) -> dict[str, Any]:
        tool = request.tool
        location = request.worktree.location
        if location != self._home:
            self._has_left_home = True
        pool = self._open_pool(location)
        with acting_as(request.actor), pool.borrow() as dispatcher:
            run = partial(_run_tool, dispatcher, tool)
            if tool.operation is registry.done:
                reply = GatedCall(dispatcher, request.arguments, progress, run).perform()
            else:
                reply = run(dict(request.arguments))
            if tool.operation is registry.next and self._has_left_home:
                _warn_of_walk_elsewhere(dispatcher, request, reply)
        _add_warning(reply, request.worktree.doubt)
        return reply

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def _open_pool(self, location: Location) -> Pool[Dispatcher]:
        with self._lock:
            if location not in self._pools:
                # A long conversation may give each of many subagents a worktree for a while.
                removed = [known for known in self._pools if not os.path.isdir(known.top)]
                for known in removed:
                    self._pools.pop(known).close()
                self._pools[location] = Pool(lambda: Dispatcher(location), _MOST_IDLE)
            return self._pools[location]


def _run_tool(dispatcher: Dispatcher, tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    reply = _run_paged(dispatcher, tool, arguments)
    warnings = [word_for_agent(hint) for hint in dispatcher.warning_hints]
    warnings = [warning for warning in warnings if not warning.startswith(_MORE_ROWS)]
    if warnings:
        reply["warnings"] = warnings
    return reply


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
    reply = dict(dispatcher.run(tool.operation, **arguments))
    if tool.operation is registry.failures:
        return page_failures(reply, arguments.get("offset", 0))
    return reply


def _warn_of_walk_elsewhere(
    dispatcher: Dispatcher, request: Request, reply: dict[str, Any]
) -> None:
    """The operation cannot do this, since the daemon may answer it, and does not know who asks."""
    if reply["status"] in _WITHOUT_A_WALK and "project" not in request.arguments:
        elsewhere = explain_walk_elsewhere(dispatcher.checkout())
        _add_warning(reply, word_for_agent(elsewhere) if elsewhere else None)


def _add_warning(reply: dict[str, Any], warning: str | None) -> None:
    if warning:
        reply["warnings"] = [warning, *reply.get("warnings", ())]
