"""Who is calling a tool. It comes from the client or the guard, never from an argument."""

import json
import secrets
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from mcp.server.mcpserver import Context
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from syncd.base.actor import KNOWN_CLIENTS, Agent, find_agent_in_environment, read_given_name
from syncd.base.caller_notes import Note, take_tool_note
from syncd.base.location import Location

_NAME_HEADER = "syncd-agent"
_SESSION_HEADER = "mcp-session-id"
_UNNAMED_CLIENT = "mcp"
# Under these keys, Claude Code and Codex send the id of a call that their hooks get too.
_CALL_ID_KEYS = ("claudecode/toolUseId", "callId")
_LONGEST_CLIENT_NAME = 60
_LONGEST_GREETING = 65_536


def new_connection_id() -> str:
    return secrets.token_hex(6)


def name_client(context: Context[Any, Any]) -> str:
    greeting = context.session.client_params
    return _shorten_name(greeting.client_info.name if greeting else "")


def take_guards_note(
    context: Context[Any, Any], home: Location, tool: str, arguments: Mapping[str, Any]
) -> Note | None:
    """Return what the guard said of this call just before it, if it ran."""
    metadata: Mapping[str, Any] = context.request_context.meta or {}
    call_id = next((metadata[key] for key in _CALL_ID_KEYS if key in metadata), None)
    return take_tool_note(
        home,
        tool,
        arguments,
        client=name_client(context),
        call_id=call_id,
        is_own_child=context.headers is None,
    )


def identify_caller(context: Context[Any, Any], own_connection: str, note: Note | None) -> str:
    """Return the actor of a call. `own_connection` is for stdio, where a server has one client."""
    headers = context.headers
    given = (headers or {}).get(_NAME_HEADER, "").strip() or read_given_name()
    if given:
        return given

    client = name_client(context)
    if note and note.conversation:
        # The server's variables are as old as it is, and a client may have begun anew since.
        agent = Agent(note.client, note.conversation, note.model)
    elif headers is None:
        agent = _identify_parent(client, own_connection)
    else:
        agent = _identify_remote(client, headers)
    return str(_add_metadata(agent, context.request_context.meta or {}))


def issue_session_ids(app: ASGIApp) -> ASGIApp:
    """Answer `initialize` with a session id, which the client then sends with each request.

    The id holds the client's name, so the server keeps nothing, and a restart loses nothing.
    """

    async def issuing(scope: Scope, receive: Receive, send: Send) -> None:
        body = bytearray()

        async def receive_and_keep() -> Message:
            message = await receive()
            body.extend(message.get("body", b"")[: _LONGEST_GREETING - len(body)])
            return message

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 200:
                client = _read_greeting(body)
                if client is not None:
                    session = f"{quote(client, safe='')}/{new_connection_id()}"
                    MutableHeaders(scope=message)[_SESSION_HEADER] = session
            await send(message)

        await app(scope, receive_and_keep, send_with_id)

    return issuing


def _read_greeting(body: bytearray) -> str | None:
    """Return the client's name, if the request is an `initialize`."""
    try:
        request = json.loads(body)
        if request["method"] != "initialize":
            return None
        name = request["params"]["clientInfo"]["name"]
    except (ValueError, LookupError, TypeError):
        return None
    return _shorten_name(name) if isinstance(name, str) else None


def _shorten_name(name: str) -> str:
    """Return the name that a client has in the shell too, or else its own."""
    for known in KNOWN_CLIENTS:
        if known.mcp_name in name.lower():
            return known.name
    return name.strip()[:_LONGEST_CLIENT_NAME] or _UNNAMED_CLIENT


def _identify_parent(client: str, connection: str) -> Agent:
    """Identify the client that started this server, by the variables that its shell gets too."""
    is_known = any(known.name == client for known in KNOWN_CLIENTS)
    # An unknown client inside a known one's conversation is a proxy, or a script of that agent's.
    agent = find_agent_in_environment(client if is_known else None) or Agent(client)
    return agent._replace(conversation=agent.conversation or connection)


def _identify_remote(client: str, headers: Mapping[str, str]) -> Agent:
    """Identify a client over HTTP. This process's variables are of whoever started the server."""
    greeted_as, _, connection = headers.get(_SESSION_HEADER, "").partition("/")
    if connection:
        return Agent(unquote(greeted_as), connection)
    # The newer protocol has no sessions. A socket is no stand-in, as one agent opens many.
    return Agent(client)


def _add_metadata(agent: Agent, metadata: Mapping[str, Any]) -> Agent:
    """Add what Codex says with each call. It gives a server none of its variables."""
    turn = metadata.get("x-codex-turn-metadata")
    if not isinstance(turn, dict) or not turn.get("thread_id"):
        return agent
    return Agent("codex", turn["thread_id"], turn.get("model"))
