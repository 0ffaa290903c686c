"""The MCP server of one repository, whatever the transport."""

import json
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mcp import MCPError, types
from mcp.server.mcpserver import Context, MCPServer

from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError
from syncd.base.location import Location
from syncd.base.version import __version__
from syncd.base.wording import clipped
from syncd.mcp.arguments import read_arguments
from syncd.mcp.call import Caller, Request
from syncd.mcp.hints import word_remedy
from syncd.mcp.identity import identify_caller, name_client, new_connection_id, take_guards_note
from syncd.mcp.progress import Progress
from syncd.mcp.roots import REQUEST_FOR_ROOTS, Roots, RootsAsker
from syncd.mcp.tool import Tool
from syncd.mcp.tools import INSTRUCTIONS, TOOLS
from syncd.mcp.worktrees import Choice, Worktrees

_log = logging.getLogger(__name__)

_CALLS_AT_ONCE = 4


class Server(MCPServer[Any]):
    def __init__(self, location: Location) -> None:
        super().__init__(
            "syncd",
            instructions=INSTRUCTIONS,
            version=__version__,
            log_level=None,
            subscriptions=False,
        )
        self._caller = Caller(location)
        self._worktrees = Worktrees(location)
        self._roots = RootsAsker()
        self._lowlevel_server.add_notification_handler(
            "notifications/roots/list_changed", types.NotificationParams, self._roots.note_change
        )
        self._connection = new_connection_id()
        self._listed = [tool.describe() for tool in TOOLS.values()]
        # Each tool has threads of its own, so that slow queries never keep `next` waiting for one.
        # These hand a call over in less time than anyio's, which shows in a warm `next`.
        self._threads = {name: ThreadPoolExecutor(_CALLS_AT_ONCE) for name in TOOLS}

    async def list_tools(self) -> list[types.Tool]:
        return self._listed

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> types.CallToolResult | types.InputRequiredResult:
        if name not in TOOLS:
            message = f"there is no tool {clipped(name, 60)!a}; the tools are {', '.join(TOOLS)}"
            raise MCPError(code=types.INVALID_PARAMS, message=message)
        try:
            request = await self._read_request(TOOLS[name], arguments, context)
            if request is None:
                return REQUEST_FOR_ROOTS
            progress = Progress()
            call = self._threads[name].submit(self._caller.call, request, progress)
            reply = await progress.wait_for(call, context)
        except SyncdError as error:
            return _report_failure(error, name)
        except Exception as error:
            if os.environ.get("SYNCD_DEBUG"):
                _log.exception("%s failed", name)
            hint = (
                "this is a fault in syncd; "
                "please report it, with what the server prints under SYNCD_DEBUG=1"
            )
            fault = Fault(Code.INTERNAL, f"{type(error).__name__}: {error}", hint)
            return _report_failure(fault, name)
        return types.CallToolResult(content=[_as_text(reply)], structured_content=reply)

    def close(self) -> None:
        """Close the repository once the calls under way have ended, as they may be recording."""
        for threads in self._threads.values():
            threads.shutdown(cancel_futures=True)
        self._caller.close()

    async def _read_request(
        self, tool: Tool, given: dict[str, Any], context: Context[Any, Any] | None
    ) -> Request | None:
        """Work out who calls, and from where. None means that the client must send its roots."""
        home = self._worktrees.home
        arguments = read_arguments(tool, given)
        if context is None:
            return Request(tool, arguments, None, Choice(home))

        note = take_guards_note(context, home, tool.name, given)
        roots = Roots([note.top]) if note else await self._roots.ask(context)
        if roots is None:
            return None
        is_read = tool.operation.is_read
        worktree = self._worktrees.choose(roots, name_client(context), is_read=is_read)
        return Request(tool, arguments, identify_caller(context, self._connection, note), worktree)


def _report_failure(error: SyncdError, tool: str) -> types.CallToolResult:
    # Text only: some clients hold even an error's structured content to the tool's output schema.
    reply = {"error": error.to_json() | {"hint": word_remedy(error, tool)}}
    return types.CallToolResult(content=[_as_text(reply)], is_error=True)


def _as_text(reply: dict[str, Any]) -> types.TextContent:
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    # An error may quote half of a surrogate pair, which UTF-8 cannot carry.
    return types.TextContent(type="text", text=text.encode(errors="backslashreplace").decode())
