"""Who is answered, and what a browser may do with the answer.

The token travels in every URL, and never in a cookie. A browser sends a cookie of 127.0.0.1 to all
its ports, so any other local server that the user opened would be handed it.
"""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from syncd.base.loopback import LOOPBACK

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_NO_TOKEN = "Open the URL that `syncd ui` printed. Its token is new each time that it starts.\n"


def restrict_access(app: ASGIApp, port: int, token: str) -> ASGIApp:
    hosts = {f"{name}:{port}" for name in (LOOPBACK, "localhost")}
    if port == 80:  # A browser leaves the default port out.
        hosts |= {LOOPBACK, "localhost"}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = _find_refusal(Request(scope), hosts, token) or app
        await answer(scope, receive, send_with_headers)

    return guarded


def _find_refusal(request: Request, hosts: set[str], token: str) -> Response | None:
    host = request.headers.get("host", "").lower()
    if host not in hosts:
        return PlainTextResponse("This is served only as 127.0.0.1 or localhost.\n", 403)
    if not _is_from_own_page(request, host):
        return PlainTextResponse("Another site may not make requests here.\n", 403)
    given = request.query_params.get("token", "")
    if not hmac.compare_digest(given.encode(errors="replace"), token.encode()):
        return PlainTextResponse(_NO_TOKEN, 403)
    return None


def _is_from_own_page(request: Request, host: str) -> bool:
    origin = request.headers.get("origin")
    if origin == "null":
        # A page that sends no referrer posts its forms so. So does a sandboxed frame of any site.
        return request.headers.get("sec-fetch-site") == "same-origin"
    return origin in (None, f"http://{host}")
