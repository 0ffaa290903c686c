"""Reads the URLs of remotes and of forges."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_SCP_LIKE = re.compile(r"(?:[^@/]+@)?(\[[0-9a-fA-F:]+\]|[^@:/\\]{2,}):(?!:)(.*)")
_HOST = re.compile(r"[\w.-]+|[0-9a-f:]+")
_USUAL_PORTS = {"http": 80, "https": 443}
_SSH_SCHEMES = ("ssh", "git+ssh", "ssh+git", "git")
# These serve SSH on port 443, and have no API.
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}


class Address(NamedTuple):
    """A web address. It has no user or password, so it is safe to show."""

    origin: str
    host: str
    path: str

    @property
    def url(self) -> str:
        return f"{self.origin}/{self.path}".rstrip("/")


def parse_remote(url: str) -> Address | None:
    """Return the web address of a git remote, or None for a folder.

    The web side of an SSH remote is taken to be HTTPS, on its usual port.
    """
    if "://" not in url:
        match = _SCP_LIKE.fullmatch(url)
        if not match:
            return None
        host, path = match.groups()
        url = f"ssh://{host}/{path}"
    address = _parse_url(url)
    if address is None:
        return None
    return address._replace(path=address.path.removesuffix(".git"))


def parse_site(text: str) -> Address | None:
    """Return the address in a URL or a bare host, as variables give them."""
    text = text.strip()
    return _parse_url(text if "://" in text else f"https://{text}")


def _parse_url(url: str) -> Address | None:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    scheme = parts.scheme
    host = parts.hostname or ""
    if scheme in _SSH_SCHEMES:
        scheme = "https"
        host = _SSH_HOSTS.get(host, host)
        port = None
    if scheme not in _USUAL_PORTS or not _HOST.fullmatch(host):
        return None
    is_ipv6 = ":" in host
    origin = f"{scheme}://[{host}]" if is_ipv6 else f"{scheme}://{host}"
    if port not in (None, _USUAL_PORTS[scheme]):
        origin += f":{port}"
    return Address(origin, host, unquote(parts.path).strip("/"))
