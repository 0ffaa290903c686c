"""The MCP server of one worktree, whatever the transport."""

import asyncio
import json
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mcp import MCPError, types
from mcp.server.mcpserver import MCPServer

from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError
from syncd.base.location import Location
from syncd.base.version import __version__
from syncd.base.wording import clipped
from syncd.mcp.call import Caller
from syncd.mcp.hints import word_remedy
from syncd.mcp.identity import identify_caller, new_connection_id
from syncd.mcp.tools import INSTRUCTIONS, TOOLS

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
        self._connection = new_connection_id()
        self._listed = [tool.describe() for tool in TOOLS.values()]
        # Each tool has threads of its own, so that slow queries never keep `next` waiting for one.
        # These hand a call over in less time than anyio's, which shows in a warm `next`.
        self._threads = {name: ThreadPoolExecutor(_CALLS_AT_ONCE) for name in TOOLS}

    async def list_tools(self) -> list[types.Tool]:
        return self._listed

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> types.CallToolResult:
        if name not in TOOLS:
            message = f"there is no tool {clipped(name, 60)!a}; the tools are {', '.join(TOOLS)}"
            raise MCPError(code=types.INVALID_PARAMS, message=message)
        try:
            actor = identify_caller(context, self._connection) if context else None
            call = self._threads[name].submit(self._caller.call, TOOLS[name], arguments, actor)
            reply = await asyncio.wrap_future(call)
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


def _report_failure(error: SyncdError, tool: str) -> types.CallToolResult:
    # Text only: some clients hold even an error's structured content to the tool's output schema.
    reply = {"error": error.to_json() | {"hint": word_remedy(error, tool)}}
    return types.CallToolResult(content=[_as_text(reply)], is_error=True)


def _as_text(reply: dict[str, Any]) -> types.TextContent:
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    # An error may quote half of a surrogate pair, which UTF-8 cannot carry.
    return types.TextContent(type="text", text=text.encode(errors="backslashreplace").decode())
