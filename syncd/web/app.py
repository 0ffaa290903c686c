"""Takes each request to its page, and turns what goes wrong into a page too."""

import os
import pkgutil
import socket
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator, Mapping
from importlib import import_module
from urllib.parse import parse_qsl

import uvicorn
from anyio import CapacityLimiter, to_thread
from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError, UsageError
from syncd.operations.operation import Operation
from syncd.operations.retry import perform
from syncd.repo.checkout import Checkout
from syncd.web import pages
from syncd.web.access import restrict_access
from syncd.web.assets import Asset, load_assets
from syncd.web.changes import read_edit_stamp, read_stamp
from syncd.web.request import PageRequest, Route, View
from syncd.web.site import PAGES_AT_ONCE, Site
from syncd.web.templating import compile_templates

Endpoint = Callable[[Request], Awaitable[Response]]

_LARGEST_FORM = 2**20
_SECONDS_TO_FINISH = 5


def serve(site: Site, listener: socket.socket) -> None:
    server = create_server(site)
    compile_templates(site.templates)
    server.run([listener])


def create_server(site: Site) -> uvicorn.Server:
    config = uvicorn.Config(
        build_app(site),
        log_config=None,
        access_log=False,  # Each line would hold the token.
        proxy_headers=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def build_app(site: Site) -> ASGIApp:
    # Each kind of request has its own threads, so that a decision never waits behind many tabs.
    threads = {"GET": CapacityLimiter(PAGES_AT_ONCE), "POST": CapacityLimiter(PAGES_AT_ONCE)}
    routes = [routing.Route("/changes", _serve_stamp(site))]
    for name, asset in load_assets().items():
        routes.append(routing.Route(f"/static/{name}", _serve_asset(asset)))
    for method, pattern, view in list_routes():
        endpoint = _serve_view(site, view, threads[method])
        routes.append(routing.Route(pattern, endpoint, methods=[method]))

    async def show_missing(request: Request, _error: Exception) -> Response:
        return await _serve_view(site, _refuse_address, threads["GET"])(request)

    app = Starlette(routes=routes, exception_handlers={404: show_missing})
    return restrict_access(app, site.port, site.token)


def list_routes() -> Iterator[Route]:
    for module in pkgutil.iter_modules(pages.__path__):
        yield from getattr(import_module(f"{pages.__name__}.{module.name}"), "ROUTES", ())


def _serve_asset(asset: Asset) -> Endpoint:
    async def endpoint(_request: Request) -> Response:
        # Its URL holds the token, which is new whenever the file could be.
        headers = {"Cache-Control": "private, max-age=86400"}
        return Response(asset.content, media_type=asset.media_type, headers=headers)

    return endpoint


def _serve_stamp(site: Site) -> Endpoint:
    """Answer at once. A browser has six connections, which as many waiting tabs would use up."""
    thread = CapacityLimiter(1)

    def answer(follows_edits: bool) -> Response:
        try:
            with site.stamp_readers.borrow() as checkout:
                stamp = read_stamp(checkout)
                if follows_edits:
                    stamp += read_edit_stamp(checkout)
                return PlainTextResponse(stamp)
        except Exception as error:
            return PlainTextResponse(f"{error}\n", 503)

    async def endpoint(request: Request) -> Response:
        return await to_thread.run_sync(answer, "edits" in request.query_params, limiter=thread)

    return endpoint


def _serve_view(site: Site, view: View, threads: CapacityLimiter) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        form = await _read_form(request) if request.method == "POST" else {}
        return await to_thread.run_sync(_answer, site, view, request, form, limiter=threads)

    return endpoint


async def _read_form(request: Request) -> dict[str, str]:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_FORM:
                raise HTTPException(413, "That is more than 1 MB. Shorten the text.\n")
        fields = parse_qsl(body.decode(), keep_blank_values=True, errors="strict")
    except (ValueError, ClientDisconnect):
        raise HTTPException(400, "Send a whole form, URL-encoded, in UTF-8.\n") from None
    # A browser ends each line of a text area with CRLF.
    return {name: value.replace("\r\n", "\n") for name, value in fields}


def _answer(site: Site, view: View, request: Request, form: Mapping[str, str]) -> Response:
    try:
        with site.checkouts.borrow() as checkout:
            checkout.clear_warnings()
            page_request = PageRequest(site, checkout, request, form)
            try:
                return perform(checkout, _RUN_VIEW, {"view": view, "request": page_request})
            except Exception as error:
                return _show_error(page_request, _explain(error))
    except Exception as error:  # Even the page of an error reads the repository.
        return PlainTextResponse(f"{_explain(error)}\n", 500)


def run_view(checkout: Checkout, view: View, request: PageRequest) -> Response:
    if request.is_post:
        return view(request)
    with checkout.refreshing_once():
        return view(request)


# As an operation, a page has a damaged index rebuilt, and a failure of git or the disk explained.
_RUN_VIEW: Operation[..., Response] = Operation("page", f"{__name__}.run_view", is_read=True)  # type: ignore[arg-type]


def _refuse_address(_request: PageRequest) -> Response:
    raise Refusal(Code.NOT_FOUND, "There is no page at this address.", "Check its spelling.")


def _explain(error: Exception) -> SyncdError:
    if isinstance(error, SyncdError):
        return error
    if os.environ.get("SYNCD_DEBUG"):
        traceback.print_exception(error, file=sys.stderr)
    hint = "this is a fault in syncd; please report it, with what SYNCD_DEBUG=1 prints"
    return Fault(Code.INTERNAL, f"{type(error).__name__}: {error}", hint)


def _show_error(request: PageRequest, error: SyncdError) -> Response:
    status = _choose_status(request, error)
    response = request.render("error_page.html", error=error, status=status)
    response.status_code = status
    return response


def _choose_status(request: PageRequest, error: SyncdError) -> int:
    if isinstance(error, UsageError):
        return 400
    if not isinstance(error, Refusal):
        return 500
    return 409 if request.is_post else 404
