"""The way to one server: straight there, or through the proxy that the environment names."""

import contextlib
import http.client
import ipaddress
import os
import ssl
import threading
import urllib.request
from functools import lru_cache
from urllib.parse import unquote

import certifi
from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig
from urllib3.exceptions import LocationParseError
from urllib3.util import Url, make_headers, parse_url

from syncd.effects.runtime import EffectError

_LONGEST_CONNECT = 10


class Route:
    """Opens connections to a URL's server. Thread-safe. Raises ValueError for a bad URL or proxy.

    urllib3 makes the socket, as it can tunnel through any HTTP proxy. `http.client` then talks
    over it, at half the cost for each call.
    """

    def __init__(self, url: str) -> None:
        self._server = _parse_url(url)
        if not self._server.host:
            raise ValueError("it names no host")
        self._proxy = _find_proxy(self._server)
        self._has_tunnel = self._proxy is not None and self._server.scheme == "https"
        self._lock = threading.Lock()
        self._tls: ssl.SSLContext | None = None

    def connect(self, seconds: float) -> http.client.HTTPConnection:
        """Return an open connection, on which each read and write may take this long."""
        connector = self._prepare_connector()
        connector.timeout = min(seconds, _LONGEST_CONNECT)
        try:
            connector.connect()
        except BaseException:
            connector.close()
            raise
        connection = http.client.HTTPConnection(*_read_address(self._server))
        connection.auto_open = False  # It would know nothing of the proxy, or of TLS.
        connection.sock = connector.sock
        connection.sock.settimeout(seconds)
        return connection

    def build_target(self, url: str) -> str:
        """Return what the first line of a request asks for."""
        parsed = _parse_url(url)
        if self._proxy and not self._has_tunnel:
            return f"http://{parsed.netloc}{parsed.request_uri}"
        return parsed.request_uri

    def build_headers(self) -> dict[str, str]:
        """Return the headers that name the server, and carry any passwords in the URLs."""
        headers = {"host": str(self._server.netloc)}
        headers |= _encode_login("authorization", self._server)
        if self._proxy and not self._has_tunnel:
            headers |= _encode_login("proxy-authorization", self._proxy)
        return headers

    def _prepare_connector(self) -> HTTPConnection:
        first_hop = self._proxy or self._server
        if "https" not in (first_hop.scheme, self._server.scheme):
            return HTTPConnection(*_read_address(first_hop))
        with self._lock:
            self._tls = self._tls or _load_certificates()  # It is slow, so it is done once.
        connector = HTTPSConnection(*_read_address(first_hop), ssl_context=self._tls)
        if self._has_tunnel:
            connector.proxy = first_hop
            connector.proxy_config = ProxyConfig(
                self._tls,
                use_forwarding_for_https=False,
                assert_hostname=None,
                assert_fingerprint=None,
            )
            login = _encode_login("proxy-authorization", first_hop)
            connector.set_tunnel(*_read_address(self._server), login, str(first_hop.scheme))
        return connector


@lru_cache(maxsize=16)
def _parse_url(url: str) -> Url:
    """Parse a URL, and drop a usual port, which some servers do not expect after their name."""
    parsed = parse_url(url)
    if parsed.port == _get_usual_port(parsed):
        return parsed._replace(port=None)
    return parsed


def _find_proxy(server: Url) -> Url | None:
    # A company's proxy cannot reach this machine's own ports.
    if _is_loopback(_read_address(server)[0]):
        return None
    proxies = urllib.request.getproxies()
    setting = proxies.get(str(server.scheme)) or proxies.get("all")
    if not setting or _is_exempt(server, proxies.get("no", "")):
        return None
    with contextlib.suppress(LocationParseError):
        proxy = parse_url(setting if "://" in setting else f"http://{setting}")
        if proxy.host and proxy.scheme in ("http", "https"):
            return proxy
    # The setting is not quoted, as it may hold a password.
    raise ValueError("the environment's proxy is not an http:// or https:// URL")


def _is_exempt(server: Url, no_proxy: str) -> bool:
    host, port = _read_address(server)
    if urllib.request.proxy_bypass(f"{server.host}:{port}"):
        return True
    # urllib matches only names, and a `*` that stands alone.
    spellings = ("*", f"{server.scheme}://{server.host}", f"{server.scheme}://{server.host}:{port}")
    entries = [entry.strip().lower() for entry in no_proxy.split(",")]
    return any(entry in spellings or _is_in_network(host, entry) for entry in entries)


def _is_in_network(host: str, network: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(network, strict=False)
    return False


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _read_address(url: Url) -> tuple[str, int]:
    return str(url.host).strip("[]"), url.port or _get_usual_port(url)


def _get_usual_port(url: Url) -> int:
    return 443 if url.scheme == "https" else 80


def _encode_login(header: str, url: Url) -> dict[str, str]:
    if not url.auth:
        return {}
    user, _, password = url.auth.partition(":")
    # The header is made of bytes, and latin-1 keeps each as it is.
    login = unquote(f"{user}:{password}", encoding="latin-1")
    return {header: make_headers(basic_auth=login)["authorization"]}


def _load_certificates() -> ssl.SSLContext:
    file = os.environ.get("SSL_CERT_FILE")
    folder = os.environ.get("SSL_CERT_DIR")
    if folder and not file:
        return ssl.create_default_context(capath=folder)
    file = file or certifi.where()
    try:
        return ssl.create_default_context(cafile=file)
    except OSError as error:
        message = f"cannot read the certificates in {file}: {error.strerror}"
        raise EffectError(message, "set SSL_CERT_FILE to a PEM file", is_fatal=True) from None
