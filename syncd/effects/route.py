"""The way to one server: straight there, or through the proxy that the environment names."""

import contextlib
import http.client
import ipaddress
import os
import ssl
import urllib.request
from urllib.parse import unquote

import certifi
from urllib3 import PoolManager, ProxyManager
from urllib3.exceptions import LocationParseError
from urllib3.util import Url, make_headers, parse_url

from syncd.effects.runtime import EffectError

_MOST_IDLE_CONNECTIONS = 256


class _FinalResponse(http.client.HTTPResponse):
    """Reads past interim replies, such as 102 Processing. `http.client` knows only 100.

    Otherwise the next call on that connection would get this call's answer.
    """

    def begin(self) -> None:
        super().begin()
        while self.status < 200:
            self.headers = None  # type: ignore[assignment]  # Or `begin` would read no more.
            super().begin()


def open_pool(server: Url) -> PoolManager:
    """Return a pool of connections to a server. Raises ValueError for a bad URL or proxy."""
    manager = _create_manager(server)
    pool = manager.connection_from_url(server.url)
    overrides = {"response_class": _FinalResponse}
    pool.ConnectionCls = type("Connection", (pool.ConnectionCls,), overrides)
    return manager


def _create_manager(server: Url) -> PoolManager:
    proxy = _find_proxy(server)
    # Certificates are slow to load.
    has_tls = "https" in (server.scheme, proxy and proxy.scheme)
    tls = _load_certificates() if has_tls else None
    if proxy is None:
        return PoolManager(maxsize=_MOST_IDLE_CONNECTIONS, ssl_context=tls)
    return ProxyManager(
        proxy._replace(auth=None).url,
        proxy_headers=encode_login("proxy-authorization", proxy),
        proxy_ssl_context=tls,
        maxsize=_MOST_IDLE_CONNECTIONS,
        ssl_context=tls,
    )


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
    usual_port = 443 if url.scheme == "https" else 80
    return str(url.host).strip("[]"), url.port or usual_port


def encode_login(header: str, url: Url) -> dict[str, str]:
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
