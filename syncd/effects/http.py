"""HTTP to an approved endpoint, within limits on time and size, with retries for a busy server."""

import contextlib
import email.utils
import io
import json
import os
import random
import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from http.client import HTTPConnection, HTTPException, HTTPResponse
from socket import socket
from typing import Any, NamedTuple

import urllib3
from urllib3.exceptions import DecodeError, HTTPError
from urllib3.util import wait_for_read

from syncd.base.version import __version__
from syncd.base.wording import counted, one_line
from syncd.effects.route import Route
from syncd.effects.runtime import (
    LARGEST_OUTPUT,
    LARGEST_OUTPUT_MIB,
    Cancelled,
    EffectError,
    Runtime,
)
from syncd.effects.trust import Endpoint

_LONGEST_RETRY_AFTER = 120
_LONGEST_BACKOFF = 30
_LONGEST_IDLE = 5  # A router may forget a quiet connection, and tell neither end.
_READ_BYTES = 65_536
_NETWORK_ERRORS = (OSError, HTTPException, HTTPError)
_USUAL_HEADERS = {"user-agent": f"syncd/{__version__}", "accept": "*/*"}
_encode_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


class _Unreachable(Exception):
    """No connection was made, so the server has seen nothing of the request."""


class _Request(NamedTuple):
    method: str
    target: str
    body: bytes | None
    headers: dict[str, str]


class _FinalResponse(HTTPResponse):
    """Reads past interim replies, such as 103 Early Hints. `http.client` knows only 100."""

    def __init__(self, sock: socket, method: str, deadline: float) -> None:
        super().__init__(sock, method=method)
        self._deadline = deadline

    def begin(self) -> None:
        super().begin()
        while self.status < 200:
            if time.monotonic() > self._deadline:
                raise TimeoutError
            self.headers = None  # type: ignore[assignment]  # Or `begin` would read no more.
            super().begin()


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    duration_ms: int

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_redirect(self) -> bool:
        return 300 <= self.status < 400

    @property
    def is_rate_limited(self) -> bool:
        return self.status == 429

    @property
    def is_worth_a_retry(self) -> bool:
        return self.status in (408, 429) or self.status >= 500

    def json(self) -> Any:
        """Return the parsed body, or None if it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    def describe(self, mask: Callable[[str], str]) -> str:
        """Return the status, and the server's own words for it."""
        reason = self.json()
        for key in ("error", "message"):
            if isinstance(reason, dict) and key in reason:
                reason = reason[key]
        if not isinstance(reason, str):
            reason = self.body.decode(errors="replace")
        reason = one_line(mask(reason.encode(errors="replace").decode()), 300)
        return f"HTTP {self.status}: {reason}" if reason else f"HTTP {self.status}"


def read_key(variable: str) -> str:
    """Return the API key or token in an environment variable."""
    key = os.environ.get(variable, "").strip()
    if not key:
        message = f"the variable {variable} is not set"
        raise EffectError(message, "export it with the key as its value", is_fatal=True)
    if not (key.isascii() and key.isprintable()):
        message = f"{variable} holds characters that no key has"
        raise EffectError(message, "copy the key again", is_fatal=True)
    return key


class Connection:
    """Requests to one endpoint. Thread-safe: when the server asks one thread to wait, they all do.

    An endpoint needs no approval only if the user chose it, with no say from a committed file.
    """

    def __init__(
        self,
        runtime: Runtime,
        endpoint: Endpoint,
        seconds: float,
        retries: int,
        *,
        needs_approval: bool = True,
    ) -> None:
        self._runtime = runtime
        self._needs_approval = needs_approval
        self._endpoint = endpoint
        self._seconds = seconds
        self._retries = retries
        self._not_before = 0.0
        self._idle: deque[tuple[HTTPConnection, float]] = deque()  # Each with when it was used.

    def request(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str],
        body: Any = None,
        *,
        is_repeatable: bool = True,
    ) -> Response:
        """Send a request, and return the first response that is not worth a retry.

        A request that is not repeatable is sent again only if the server cannot have acted on it.
        Redirects are not followed, as only this URL is approved.
        """
        if self._needs_approval:
            self._runtime.trust.require(self._endpoint)
        tries = 0
        while True:
            self._wait_until(self._not_before)
            tries += 1
            try:
                response = self._send(self._build_request(method, path, headers, body))
            except TimeoutError:
                # Not tried again: the server may still be working on it, and would bill both calls.
                message = f"{self._endpoint.url} did not answer in {self._seconds:g} s"
                raise EffectError(message, "raise its `timeout`") from None
            except ValueError as error:
                message = f"cannot call {self._endpoint.url}{path}: {error}"
                raise EffectError(message, "check base_url", is_fatal=True) from None
            except (_Unreachable, *_NETWORK_ERRORS) as error:
                self._wait_to_reconnect(error, tries, is_repeatable=is_repeatable)
                continue
            if not response.is_worth_a_retry:
                return response
            self._wait_to_retry(response, tries, is_repeatable=is_repeatable)

    def close(self) -> None:
        for connection, _ in list(self._idle):
            connection.close()

    @cached_property
    def _route(self) -> Route:
        return Route(self._endpoint.url)

    def _wait_to_reconnect(self, error: Exception, tries: int, *, is_repeatable: bool) -> None:
        """Wait after a connection failed, or raise EffectError if there is to be no other try."""
        is_down = isinstance(error, _Unreachable)
        if tries > self._retries or not (is_repeatable or is_down):
            problem = "cannot reach" if is_down else "lost the connection to"
            raise EffectError(
                f"{problem} {self._endpoint.url}: {_describe_cause(error)}",
                "see that the server is up, and check base_url",
                is_fatal=is_down,
            ) from None
        self._wait_until(time.monotonic() + _choose_backoff(tries))

    def _wait_to_retry(self, response: Response, tries: int, *, is_repeatable: bool) -> None:
        """Wait for a busy server, or raise EffectError if there is to be no other try."""
        message = f"{self._endpoint.url} gave {response.describe(self._runtime.mask)}"
        seconds = read_retry_after(response.headers)
        if seconds is None:
            seconds = _choose_backoff(tries)
        elif seconds > _LONGEST_RETRY_AFTER:
            raise EffectError(message, f"it asks for a wait of {seconds:.0f} s", is_fatal=True)

        if tries > self._retries or not (is_repeatable or response.is_rate_limited):
            hint = "try again later"
            if response.is_rate_limited:
                hint += ", or lower `concurrency`"
            raise EffectError(f"{message} ({counted(tries, 'call')})", hint)

        until = time.monotonic() + max(seconds, 0)
        if response.is_rate_limited:
            self._not_before = max(self._not_before, until)
        self._wait_until(until)

    def _wait_until(self, moment: float) -> None:
        if self._runtime.cancelled.wait(max(moment - time.monotonic(), 0)):
            raise Cancelled

    def _build_request(
        self, method: str, path: str, headers: Mapping[str, str], body: Any
    ) -> _Request:
        all_headers = dict(_USUAL_HEADERS)
        content = None
        if body is not None:
            content = _encode_json(body).encode()
            all_headers["content-type"] = "application/json"
        all_headers |= {name.lower(): value for name, value in headers.items()}
        all_headers |= self._route.build_headers()
        target = self._route.build_target(self._endpoint.url + path)
        return _Request(method, target, content, all_headers)

    def _send(self, request: _Request) -> Response:
        started = time.monotonic()
        connection = self._take_idle_connection() or self._connect()
        try:
            response = self._exchange(connection, request, started)
        except BaseException:
            connection.close()
            raise
        self._idle.append((connection, time.monotonic()))
        return response

    def _take_idle_connection(self) -> HTTPConnection | None:
        while True:
            try:
                connection, last_used = self._idle.pop()
            except IndexError:
                return None
            if time.monotonic() - last_used < _LONGEST_IDLE and _is_open(connection):
                return connection
            connection.close()

    def _connect(self) -> HTTPConnection:
        try:
            return self._route.connect(self._seconds)
        except _NETWORK_ERRORS as error:
            raise _Unreachable from error

    def _exchange(self, connection: HTTPConnection, request: _Request, started: float) -> Response:
        deadline = started + self._seconds
        connection.response_class = partial(_FinalResponse, deadline=deadline)  # type: ignore[assignment]
        # A server that refuses a large request may answer and hang up before it has all of it.
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            connection.request(*request)
        with connection.getresponse() as response:
            received = bytearray()
            for chunk in iter(lambda: response.read1(_READ_BYTES), b""):
                received += chunk
                self._require_small(len(received))
                # The socket times each read, so a trickle would never time out.
                if time.monotonic() > deadline:
                    raise TimeoutError
            if response.length:  # It counts down from the length that the server gave.
                raise HTTPException("the reply was cut short")
        duration_ms = round((time.monotonic() - started) * 1000)
        headers = urllib3.HTTPHeaderDict(response.getheaders())
        body = self._decompress(bytes(received), headers.get("content-encoding"))
        return Response(response.status, headers, body, duration_ms)

    def _decompress(self, body: bytes, encoding: str | None) -> bytes:
        """Undo the compression that some gateways apply without being asked."""
        if not encoding:
            return body
        headers = {"content-encoding": encoding}
        try:
            with urllib3.HTTPResponse(io.BytesIO(body), headers, preload_content=False) as reader:
                content: bytes = reader.read(LARGEST_OUTPUT + 1)
        except DecodeError:
            message = f"{self._endpoint.url} sent a compressed reply that is damaged"
            raise EffectError(message) from None
        self._require_small(len(content))
        return content

    def _require_small(self, size: int) -> None:
        if size > LARGEST_OUTPUT:
            raise EffectError(f"{self._endpoint.url} sent more than {LARGEST_OUTPUT_MIB} MiB")


def read_retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a Retry-After header asks for, as a number or as a date."""
    value = headers.get("retry-after", "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    with contextlib.suppress(ValueError, OverflowError):
        return email.utils.parsedate_to_datetime(value).timestamp() - time.time()
    return None


def _choose_backoff(tries: int) -> float:
    longest: float = min(0.5 * 2 ** (tries - 1), _LONGEST_BACKOFF)
    return longest * random.uniform(0.5, 1)


def _is_open(connection: HTTPConnection) -> bool:
    """Return whether an idle connection can be used. The server's hanging up makes it readable."""
    return connection.sock is not None and not wait_for_read(connection.sock, timeout=0)


def _describe_cause(error: BaseException) -> str:
    """Return the words of the first error, without those that urllib3 wraps it in."""
    if error.__cause__:
        return _describe_cause(error.__cause__)
    return one_line(str(error), 300)
