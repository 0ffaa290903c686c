"""HTTP to an approved endpoint, within limits on time and size, with patience for a busy server."""

import contextlib
import email.utils
import ipaddress
import json
import os
import random
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import httpx

from syncd.base.version import __version__
from syncd.base.wording import clipped, counted
from syncd.effects.runtime import LARGEST_OUTPUT, Cancelled, EffectError, Runtime
from syncd.effects.trust import Endpoint

_LONGEST_WAIT = 120
_LOST = (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ConnectTimeout)


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    duration_ms: int

    def json(self) -> Any:
        """None if it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    def complaint(self, mask: Callable[[str], str]) -> str:
        """The status, and the server's own words for it."""
        said = self.json()
        for key in ("error", "message"):
            said = said.get(key, said) if isinstance(said, dict) else said
        text = said if isinstance(said, str) else self.body.decode(errors="replace")
        words = " ".join(mask(text.encode(errors="replace").decode()).split())
        return f"HTTP {self.status}" + (f": {clipped(words, 300)}" if words else "")


def secret_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise EffectError(
            f"the variable {variable} is not set",
            "export it with the key as its value",
            is_fatal=True,
        )
    if not (key.isascii() and key.isprintable()):
        raise EffectError(
            f"{variable} holds characters that no key has", "copy the key again", is_fatal=True
        )
    return key


class Connection:
    """Safe for several threads. When the server asks one of them to wait, they all do.

    An endpoint needs no approval only where the user chose it, and no file in the repository had a say.
    """

    def __init__(
        self,
        world: Runtime,
        endpoint: Endpoint,
        seconds: float,
        retries: int,
        *,
        needs_approval: bool = True,
    ) -> None:
        self._world = world
        self._needs_approval = needs_approval
        self._endpoint = endpoint
        self._seconds = seconds
        self._retries = retries
        self._not_before = 0.0
        self._lock = threading.Lock()
        self._clients: dict[int, httpx.Client] = {}
        self._tls: ssl.SSLContext | None = None

    def request(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str],
        body: Any = None,
        *,
        is_repeatable: bool = True,
    ) -> Response:
        """Any response that is not worth another try. Redirects are not followed, as only this URL is approved.

        A request that is not repeatable is sent again only when the server cannot have acted on it.
        """
        if self._needs_approval:
            self._world.trust.require(self._endpoint)
        url, tries = self._endpoint.url, 0
        while True:
            self._wait_until(self._not_before)
            tries += 1
            backoff = min(0.5 * 2 ** (tries - 1), 30) * random.uniform(0.5, 1)
            try:
                response = self._send(method, url + path, headers, body)
            except _LOST as error:
                is_down = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                if tries > self._retries or not (is_repeatable or is_down):
                    message = (
                        f"{'cannot reach' if is_down else 'lost the connection to'} {url}: {error}"
                    )
                    raise EffectError(
                        message, "see that the server is up, and check base_url", is_down
                    ) from None
                self._wait_until(time.monotonic() + backoff)
                continue
            except httpx.TimeoutException:
                raise self._too_slow() from None
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                raise EffectError(
                    f"cannot call {url}: {error}", "check base_url", is_fatal=True
                ) from None
            if response.status not in (408, 429) and response.status < 500:
                return response
            asked, said = _retry_after(response.headers), response.complaint(self._world.mask)
            if asked is not None and asked > _LONGEST_WAIT:
                raise EffectError(
                    f"{url} gave {said}", f"it asks for a wait of {asked:.0f} s", True
                )
            if tries > self._retries or not (is_repeatable or response.status == 429):
                message = f"{url} gave {said} ({counted(tries, 'call')})"
                raise EffectError(
                    message,
                    "try again later" + ", or lower `concurrency`" * (response.status == 429),
                )
            until = time.monotonic() + max(backoff if asked is None else asked, 0)
            if response.status == 429:
                self._not_before = max(self._not_before, until)
            self._wait_until(until)

    def close(self) -> None:
        for client in list(self._clients.values()):
            client.close()

    def _send(self, method: str, url: str, headers: Mapping[str, str], body: Any) -> Response:
        client, started = self._opened(), time.monotonic()
        with client.stream(method, url, headers=dict(headers), json=body) as response:
            received = bytearray()
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > LARGEST_OUTPUT:
                    raise EffectError(
                        f"{self._endpoint.url} sent more than {LARGEST_OUTPUT // 2**20} MiB"
                    )
                # httpx times each read, so a trickle would never time out.
                if time.monotonic() - started > self._seconds:
                    raise self._too_slow()
        duration = round((time.monotonic() - started) * 1000)
        return Response(response.status_code, response.headers, bytes(received), duration)

    def _too_slow(self) -> EffectError:
        # Not tried again: the server may still be working on it, and would bill both calls.
        return EffectError(
            f"{self._endpoint.url} did not answer in {self._seconds:g} s", "raise its `timeout`"
        )

    def _wait_until(self, moment: float) -> None:
        if self._world.cancelled.wait(max(moment - time.monotonic(), 0)):
            raise Cancelled

    def _opened(self) -> httpx.Client:
        """One for each thread, since a shared pool polls all its connections twice in every request."""
        thread = threading.get_ident()
        with self._lock:
            if thread not in self._clients:
                # A company's proxy cannot reach this machine's own ports.
                trust_env = not _is_loopback(httpx.URL(self._endpoint.url).host)
                self._tls = self._tls or httpx.create_ssl_context(trust_env=trust_env)
                self._clients[thread] = httpx.Client(
                    headers={"user-agent": f"syncd/{__version__}"},
                    timeout=httpx.Timeout(self._seconds, connect=min(self._seconds, 10)),
                    verify=self._tls,
                    trust_env=trust_env,
                )
            return self._clients[thread]


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, from a number or a date."""
    given = headers.get("retry-after", "").strip()
    if given.isascii() and given.replace(".", "", 1).isdigit():
        return float(given)
    with contextlib.suppress(ValueError, OverflowError):
        return email.utils.parsedate_to_datetime(given).timestamp() - time.time()
    return None
