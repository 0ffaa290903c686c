"""HTTP to an approved endpoint, within limits on time and size, with retries for a busy server."""

import contextlib
import email.utils
import json
import os
import random
import threading
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from urllib3 import BaseHTTPResponse, PoolManager, Timeout, exceptions
from urllib3.util import Url, parse_url

from syncd.base.version import __version__
from syncd.base.wording import counted, one_line
from syncd.effects.route import encode_login, open_pool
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
_LONGEST_CONNECT = 10
_READ_BYTES = 65_536
# With these, no connection was made, so the server has seen nothing of the request.
_UNREACHABLE = (exceptions.ConnectTimeoutError, exceptions.ProxyError, exceptions.SSLError)
_USUAL_HEADERS = {"user-agent": f"syncd/{__version__}", "accept": "*/*"}
_encode_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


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
        self._lock = threading.Lock()
        self._pool: PoolManager | None = None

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
                response = self._send(method, path, headers, body)
            except (TimeoutError, exceptions.ReadTimeoutError):
                # Not tried again: the server may still be working on it, and would bill both calls.
                message = f"{self._endpoint.url} did not answer in {self._seconds:g} s"
                raise EffectError(message, "raise its `timeout`") from None
            except ValueError as error:
                message = f"cannot call {self._endpoint.url}{path}: {error}"
                raise EffectError(message, "check base_url", is_fatal=True) from None
            except exceptions.DecodeError:
                message = f"{self._endpoint.url} sent a compressed reply that is damaged"
                raise EffectError(message) from None
            except (OSError, exceptions.HTTPError) as error:
                self._wait_to_reconnect(error, tries, is_repeatable=is_repeatable)
                continue
            if not response.is_worth_a_retry:
                return response
            self._wait_to_retry(response, tries, is_repeatable=is_repeatable)

    def close(self) -> None:
        if self._pool:
            self._pool.clear()

    def _wait_to_reconnect(self, error: Exception, tries: int, *, is_repeatable: bool) -> None:
        """Wait after a connection failed, or raise EffectError if there is to be no other try."""
        is_down = isinstance(error, _UNREACHABLE)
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

    def _send(self, method: str, path: str, headers: Mapping[str, str], body: Any) -> Response:
        all_headers = dict(_USUAL_HEADERS)
        if body is not None:
            all_headers["content-type"] = "application/json"
        all_headers |= {name.lower(): value for name, value in headers.items()}
        all_headers |= encode_login("authorization", self._server)
        pool = self._get_pool()
        started = time.monotonic()
        response = pool.urlopen(
            method,
            self._server._replace(auth=None).url + path,
            body=None if body is None else _encode_json(body).encode(),
            headers=all_headers,
            timeout=Timeout(connect=min(self._seconds, _LONGEST_CONNECT), read=self._seconds),
            redirect=False,
            retries=False,
            preload_content=False,
        )
        with response:
            content = self._read_body(response, deadline=started + self._seconds)
        duration_ms = round((time.monotonic() - started) * 1000)
        return Response(response.status, response.headers, content, duration_ms)

    def _read_body(self, response: BaseHTTPResponse, deadline: float) -> bytes:
        received = bytearray()
        for chunk in iter(lambda: response.read1(_READ_BYTES, decode_content=True), b""):
            received += chunk
            if len(received) > LARGEST_OUTPUT:
                raise EffectError(f"{self._endpoint.url} sent more than {LARGEST_OUTPUT_MIB} MiB")
            # The socket times each read, so a trickle would never time out.
            if time.monotonic() > deadline:
                raise TimeoutError
        return bytes(received)

    @cached_property
    def _server(self) -> Url:
        return parse_url(self._endpoint.url)

    def _get_pool(self) -> PoolManager:
        with self._lock:
            self._pool = self._pool or open_pool(self._server)
            return self._pool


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


def _describe_cause(error: BaseException) -> str:
    """Return the words of the first error, without those that urllib3 wraps it in."""
    if error.__cause__:
        return _describe_cause(error.__cause__)
    return one_line(str(error), 300)
