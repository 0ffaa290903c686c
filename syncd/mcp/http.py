"""Streamable HTTP, for this machine's own user alone."""

import errno
import hmac
import socket
import sys

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.hints import Hint, Option
from syncd.mcp.identity import issue_session_ids
from syncd.mcp.server import Server

_LOOPBACK = "127.0.0.1"
_PATH = "/mcp"
_SECONDS_TO_FINISH = 5


def listen(port: int) -> socket.socket:
    # asyncio turns Nagle's delay of 40 ms off only on a socket that names its protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if sys.platform != "win32":  # There, this would let two servers share a port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((_LOOPBACK, port))
        listener.listen()
    except OSError as error:
        listener.close()
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        hint = Hint("give another port, or ", Option("http", 0), " for any that is free")
        raise Fault(Code.PORT_UNAVAILABLE, f"cannot listen on port {port}: {cause}", hint) from None
    return listener


def format_url(listener: socket.socket) -> str:
    return f"http://{_LOOPBACK}:{listener.getsockname()[1]}{_PATH}"


def serve(server: Server, listener: socket.socket, token: bytes) -> None:
    port = listener.getsockname()[1]
    hosts = [f"{name}:{port}" for name in (_LOOPBACK, "localhost")]
    app = server.streamable_http_app(
        streamable_http_path=_PATH,
        # A walk's place is in git, so there is no session to lose when the server restarts.
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
        ),
    )
    config = uvicorn.Config(
        _require_token(issue_session_ids(app), token),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    uvicorn.Server(config).run([listener])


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
