"""Runs a helper function. Each value is escaped for the place where it lands."""

import json
import shlex
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import quote

from syncd.base.replies.core import Value
from syncd.core.definitions.documents import Document
from syncd.core.definitions.templates import fill_placeholders, fill_text, format_as_text
from syncd.effects.commands import run_command
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.trust import Command, Endpoint, Grant

_DEFAULT_TIMEOUT = 30

Arguments = Mapping[str, Any]


class _Request(NamedTuple):
    method: str
    path: str
    body: Any


def request_grant(http: Document, service: Document) -> Endpoint:
    """Return what an HTTP helper needs approved. A changed request needs approval again."""
    method, path, body = _read_request(http)
    request = f"{method} {path}"
    if "json" in http:
        request += " " + json.dumps(body, sort_keys=True, ensure_ascii=False)
    return Endpoint(service["base_url"].rstrip("/"), service.get("token_env"), request)


def run_helper(
    runtime: Runtime, run: Document, grant: Grant, arguments: Arguments, place: Place
) -> str:
    """Return what a helper printed or answered, masked. Raises EffectError if it failed."""
    seconds = run.get("timeout", _DEFAULT_TIMEOUT)
    if isinstance(grant, Command):
        output = _run_program(runtime, grant, arguments, place, seconds)
    else:
        assert isinstance(grant, Endpoint)
        output = _call_service(runtime, grant, run["http"], arguments, seconds)
    return runtime.mask(output)


def describe_helper(run: Document, arguments: Arguments | None = None) -> str:
    """Return a helper's command or request, as it is written or with these arguments."""
    if "command" in run:
        return _describe_command(run["command"], arguments or {})
    http = run["http"]
    request = _read_request(http) if arguments is None else _fill_request(http, arguments)
    description = f"{request.method} {http['service']} {request.path}"
    if request.body is not None:
        description += " " + json.dumps(request.body, ensure_ascii=False)
    return description


def _describe_command(words: Sequence[str], arguments: Arguments) -> str:
    def show_value(name: str) -> str:
        return format_as_text(arguments[name]) if name in arguments else f"${{{name}}}"

    return shlex.join(fill_text(word, show_value) for word in words)


def _run_program(
    runtime: Runtime, command: Command, arguments: Arguments, place: Place, seconds: float
) -> str:
    values = {name: _to_scalar(value) for name, value in arguments.items()}
    stdin = json.dumps(arguments)
    finished = run_command(runtime, command, place._replace(values=values), stdin, seconds)
    if finished.code:
        message = f"it exited with {finished.code}"
        if finished.out or finished.err:
            message += f": {finished.output_tail(runtime.mask)}"
        raise EffectError(message)
    return finished.out


def _to_scalar(value: Any) -> Value:
    return value if isinstance(value, bool | int | float) else format_as_text(value)


def _call_service(
    runtime: Runtime, endpoint: Endpoint, http: Document, arguments: Arguments, seconds: float
) -> str:
    from syncd.effects.http import Connection, read_key  # urllib3 is slow to import.

    method, path, body = _fill_request(http, arguments)
    headers = {}
    if endpoint.key_env:
        headers["authorization"] = f"Bearer {read_key(endpoint.key_env)}"
    with closing(Connection(runtime, endpoint, seconds, retries=0)) as connection:
        try:
            response = connection.request(method, path, headers, body, is_repeatable=False)
        except EffectError as error:
            raise EffectError(f"{method} {path}: {error.message}", error.hint) from None
    if not response.is_success:
        failure = response.describe(runtime.mask)
        raise EffectError(f"{method} {path}: {http['service']} gave {failure}")
    return response.body.decode(errors="replace")


def _read_request(http: Document) -> _Request:
    return _Request(http.get("method", "GET"), http.get("path", ""), http.get("json"))


def _fill_request(http: Document, arguments: Arguments) -> _Request:
    written = _read_request(http)
    path = fill_text(written.path, lambda name: quote(format_as_text(arguments[name]), safe=""))
    # Dots need no escape, and a client or a server would resolve them to another resource.
    segments = path.partition("?")[0].split("/")
    if "." in segments or ".." in segments:
        raise EffectError(f"the path {path} would leave its place")
    if path and not path.startswith(("/", "?")):
        path = f"/{path}"
    return _Request(written.method, path, fill_placeholders(written.body, arguments.__getitem__))
