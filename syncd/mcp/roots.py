"""Asks a client for its roots: the folders that its agent works in.

It is asked at every call, since Claude Code enters a worktree without saying that they changed.
"""

import asyncio
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from mcp import MCPError, types
from mcp.server.mcpserver import Context
from mcp.server.session import ServerSession

_KEY = "roots"
_FIRST_REVISION_WITHOUT_REQUESTS = "2026-07-28"
_PATIENCE_SECONDS = 3
# A client that has left a request unanswered must not slow every call.
_PATIENCE_AFTER_SILENCE_SECONDS = 0.02
_LATEST_ANSWER_SECONDS = 30

# The newer protocol has no requests from a server. The client repeats its call with the answer.
REQUEST_FOR_ROOTS = types.InputRequiredResult(
    input_requests={_KEY: types.ListRootsRequest()}, request_state=_KEY
)


class Roots(NamedTuple):
    folders: list[str]
    is_current: bool = True  # False if the client did not answer, and these are the last it gave.


class RootsAsker:
    """Asks for the roots of a server's clients. What it remembers is of the one on stdio."""

    def __init__(self) -> None:
        self._last_folders: list[str] = []
        self._is_silent = False
        self._requests: set[asyncio.Task[list[str] | None]] = set()

    async def ask(self, context: Context[Any, Any]) -> Roots | None:
        """Return the client's roots. None means that it must be sent REQUEST_FOR_ROOTS."""
        session = context.session
        capabilities = session.client_capabilities
        if capabilities is None or capabilities.roots is None:
            return Roots([])
        if session.protocol_version >= _FIRST_REVISION_WITHOUT_REQUESTS:
            is_repeat = context.request_state is not None or context.input_responses is not None
            return _read_responses(context.input_responses or {}) if is_repeat else None
        if not session.can_send_request:
            return Roots([])
        return await self._ask_by_request(session)

    async def note_change(self, _context: object, _parameters: object) -> None:
        """Handle `notifications/roots/list_changed`, which shows that the client is awake."""
        self._is_silent = False

    async def _ask_by_request(self, session: ServerSession) -> Roots:
        request = asyncio.create_task(self._send_request(session))
        self._requests.add(request)  # It may outlive this call, and a late answer serves the next.
        request.add_done_callback(self._requests.discard)

        patience = _PATIENCE_AFTER_SILENCE_SECONDS if self._is_silent else _PATIENCE_SECONDS
        await asyncio.wait([request], timeout=patience)
        if not request.done():
            self._is_silent = True
        folders = request.result() if request.done() else None
        return Roots(self._last_folders, is_current=False) if folders is None else Roots(folders)

    async def _send_request(self, session: ServerSession) -> list[str] | None:
        try:
            answer = await session.send_request(
                types.ListRootsRequest(), types.ListRootsResult, _LATEST_ANSWER_SECONDS
            )
        except (MCPError, ValueError):
            return None
        self._is_silent = False
        self._last_folders = _list_folders(answer)
        return self._last_folders


def _read_responses(responses: Mapping[str, object]) -> Roots:
    answer = responses.get(_KEY)
    if isinstance(answer, types.ListRootsResult):
        return Roots(_list_folders(answer))
    return Roots([], is_current=False)


def _list_folders(answer: types.ListRootsResult) -> list[str]:
    """List the roots that are on this machine. A file's name may be any bytes but NUL."""
    paths = [root.uri.path or "" for root in answer.roots if root.uri.host in (None, "localhost")]
    folders = [unquote(path, errors="surrogateescape") for path in paths]
    return [folder for folder in folders if folder and "\0" not in folder]
