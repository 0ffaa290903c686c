"""Reads the HTTP request that an action sends."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from syncd.effects.secrets import MASK
from syncd.exchange.problems import Unconvertible, quote

Services = Mapping[str, Mapping[str, str]]  # as .syncd.yaml has them

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class Request(NamedTuple):
    service: str
    base_url: str  # the service's, as far as the source gives it
    method: str
    path: str
    body: dict[str, str]


class _Address(NamedTuple):
    service: str
    base_url: str
    path: str


def get_target(action: dict[str, Any]) -> str:
    return str(action.get("url") or action.get("endpoint"))


def take_request(action: dict[str, Any], body: dict[str, str], services: Services) -> Request:
    """Take a request out of `action`. Raises Unconvertible, taking nothing, if it is not clear."""
    method = str(action.get("method", "POST" if body else "GET")).upper()
    if method not in _METHODS:
        message = f"{quote(method)} is not a method that syncd sends"
        raise Unconvertible(message, "give the helper a `run`")
    service, base_url, path = _find_address(action, services)
    if body and method == "GET":
        separator = "&" if "?" in path else "?"
        path += separator + "&".join(f"{key}={value}" for key, value in body.items())
        body = {}

    for used in ("method", "url" if "url" in action else "endpoint", "service"):
        action.pop(used, None)
    headers = action.get("headers")
    if isinstance(headers, dict) and all(_is_sent_anyway(*header) for header in headers.items()):
        del action["headers"]
    return Request(service, base_url, method, path, body)


def _is_sent_anyway(name: str, value: object) -> bool:
    is_json = str(value).lower().startswith("application/json")
    return name.lower() in ("content-type", "accept") and is_json


def _find_address(action: dict[str, Any], services: Services) -> _Address:
    target = get_target(action)
    if target.startswith(("http://", "https://")):
        configured = _match_service(target, services)
        return configured or _propose_service(target, action.get("service"), services)
    if "service" not in action:
        message = f"nothing says which service has {quote(target)}"
        raise Unconvertible(message, "give the helper a `run` that names it")
    return _Address(str(action["service"]), "URL", "/" + target.lstrip("/"))


def _match_service(url: str, services: Services) -> _Address | None:
    """Return the address at the configured service with the longest base URL that fits."""
    matches = []
    for name, service in services.items():
        base_url = service.get("base_url", "").rstrip("/")
        if base_url and f"{url}/".startswith(f"{base_url}/"):
            matches.append(_Address(name, base_url, url.removeprefix(base_url) or "/"))
    return max(matches, key=lambda address: len(address.base_url), default=None)


def _propose_service(url: str, given_name: object, services: Services) -> _Address:
    """Return the address at a service that the user has yet to configure."""
    try:
        parts = urlsplit(url.replace(MASK, "masked"))  # Brackets would be read as IPv6.
    except ValueError:
        raise Unconvertible(f"{quote(url)} is not a URL", "give the helper a `run`") from None
    host = parts.netloc.rpartition("@")[2]
    name = str(given_name or re.sub(r"\W+", "_", host))
    # A service of that name leads elsewhere, so the request must not go to it.
    while name in services:
        name += "_2"
    path = "/" + re.sub(r"^\w+://[^/?]*/?", "", url)
    return _Address(name, f"{parts.scheme}://{host}", path)
