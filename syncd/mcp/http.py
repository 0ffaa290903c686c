"""Streamable HTTP, for this machine's own user alone."""

import hmac
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from syncd.base.loopback import LOOPBACK
from syncd.mcp.identity import issue_session_ids
from syncd.mcp.server import Server

_PATH = "/mcp"
_SECONDS_TO_FINISH = 5
_LONGEST_READ_AHEAD = 2**20


def format_url(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}{_PATH}"


def serve(server: Server, listener: socket.socket, token: bytes) -> None:
    app = _build_app(server, listener.getsockname()[1])
    config = uvicorn.Config(
        _require_token(issue_session_ids(app), token),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    uvicorn.Server(config).run([listener])


def _build_app(server: Server, port: int) -> ASGIApp:
    """Answer with plain JSON, or with a stream of events if the request asks for progress."""
    plain = _build_transport(server, port, is_plain=True)
    streaming = _build_transport(server, port, is_plain=False)

    @asynccontextmanager
    async def run_both(_app: Starlette) -> AsyncIterator[None]:
        async with (
            plain.router.lifespan_context(plain),
            streaming.router.lifespan_context(streaming),
        ):
            yield

    lifespan = Starlette(lifespan=run_both)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await lifespan(scope, receive, send)
            return
        messages = await _read_ahead(receive)
        body = b"".join(message.get("body", b"") for message in messages)
        takes_events = "text/event-stream" in Headers(scope=scope).get("accept", "")

        async def receive_again() -> Message:
            return messages.pop(0) if messages else await receive()

        app = streaming if takes_events and b'"progressToken"' in body else plain
        await app(scope, receive_again, send)

    return route


def _build_transport(server: Server, port: int, *, is_plain: bool) -> Starlette:
    hosts = [f"{name}:{port}" for name in (LOOPBACK, "localhost")]
    return server.streamable_http_app(
        streamable_http_path=_PATH,
        # A walk's place is in git, so there is no session to lose when the server restarts.
        stateless_http=True,
        json_response=is_plain,
        transport_security=TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
        ),
    )


async def _read_ahead(receive: Receive) -> list[Message]:
    """Read a request's body, or the start of a very long one."""
    messages = [await receive()]
    size = 0
    while messages[-1].get("more_body") and size < _LONGEST_READ_AHEAD:
        messages.append(await receive())
        size += len(messages[-1].get("body", b""))
    return messages


def _require_token(app: ASGIApp, token: bytes) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _has_token(scope, token):
            await app(scope, receive, send)
            return
        message = (
            "Send `Authorization: Bearer TOKEN`. "
            "`syncd mcp --http` names the token's file when it starts.\n"
        )
        await PlainTextResponse(message, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    return guarded


def _has_token(scope: Scope, token: bytes) -> bool:
    scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
    is_same = hmac.compare_digest(given.strip().encode("latin-1"), token)
    return scheme.lower() == "bearer" and is_same
