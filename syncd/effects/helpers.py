"""Runs a helper function. Each value is escaped for the place where it lands."""

import json
import shlex
from collections.abc import Mapping
from contextlib import closing
from typing import Any
from urllib.parse import quote

from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.templates import as_text, fill, fill_text
from syncd.effects.commands import Place, run_command
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.trust import Command, Endpoint, Grant

_SECONDS = 30


def request_grant(http: Document, service: Document) -> Endpoint:
    """The approval covers the request too, so that a changed helper needs it again."""
    body = (
        f" {json.dumps(http['json'], sort_keys=True, ensure_ascii=False)}" if "json" in http else ""
    )
    request = f"{http.get('method', 'GET')} {http.get('path', '')}{body}"
    return Endpoint(service["base_url"].rstrip("/"), service.get("token_env"), request)


def run_helper(
    world: Runtime, run: Document, grant: Grant, arguments: Mapping[str, Any], place: Place
) -> str:
    """What it printed or answered, with secrets masked. Raises EffectError if it failed."""
    seconds = run.get("timeout", _SECONDS)
    if isinstance(grant, Command):
        values = {
            name: value if isinstance(value, bool | int | float) else as_text(value)
            for name, value in arguments.items()
        }
        done = run_command(
            world, grant, place._replace(values=values), json.dumps(arguments), seconds
        )
        if done.code:
            raise EffectError(
                f"it exited with {done.code}"
                + f": {done.last_words(world.mask)}" * bool(done.out or done.err)
            )
        return world.mask(done.out)
    from syncd.effects import http

    method, path, body = _request(run["http"], arguments)
    headers = {"authorization": f"Bearer {http.secret_in(grant.key_env)}"} if grant.key_env else {}
    with closing(http.Connection(world, grant, seconds, retries=0)) as connection:
        try:
            response = connection.request(method, path, headers, body, is_repeatable=False)
        except EffectError as error:
            raise EffectError(f"{method} {path}: {error.message}", error.hint) from None
    if not 200 <= response.status < 300:
        raise EffectError(
            f"{method} {path}: {run['http']['service']} gave {response.complaint(world.mask)}"
        )
    return world.mask(response.body.decode(errors="replace"))


def described(run: Document, arguments: Mapping[str, Any] | None = None) -> str:
    """As it is written, or with these arguments."""
    if "command" in run:
        given = arguments or {}
        return shlex.join(
            fill_text(one, lambda name: as_text(given[name]) if name in given else f"${{{name}}}")
            for one in run["command"]
        )
    http = run["http"]
    written = http.get("method", "GET"), http.get("path", ""), http.get("json")
    method, path, body = written if arguments is None else _request(http, arguments)
    return f"{method} {http['service']} {path}" + (
        "" if body is None else f" {json.dumps(body, ensure_ascii=False)}"
    )


def _request(http: Document, arguments: Mapping[str, Any]) -> tuple[str, str, Any]:
    path = fill_text(http.get("path", ""), lambda name: quote(as_text(arguments[name]), safe=""))
    # Dots need no escape, and a client or a server would resolve them to another resource.
    if {".", ".."} & set(path.partition("?")[0].split("/")):
        raise EffectError(f"the path {path} would leave its place")
    joined = path if path[:1] in ("", "/", "?") else f"/{path}"
    return http.get("method", "GET"), joined, fill(http.get("json"), arguments.__getitem__)
