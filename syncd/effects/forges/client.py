"""What the forges have in common: calls, pages and errors."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, NamedTuple
from urllib.parse import urlencode

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.effects.forges.sites import Site
from syncd.effects.forges.tokens import find_token_variable, how_to_give_a_token
from syncd.effects.http import Connection, Response, read_key
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.secrets import MASK, Masker
from syncd.effects.trust import Endpoint, Trust

_TIMEOUT = 30
_RETRIES = 3
_MOST_PAGES = 1000

RequestState = Literal["open", "merged", "closed"]


class Comment(NamedTuple):
    id: int
    author: str
    body: str
    url: str


class Request(NamedTuple):
    """A merge request, or a pull request."""

    number: int
    url: str
    state: RequestState
    base: str


class Client(ABC):
    """A client for one repository on a forge. Each kind of forge has a subclass."""

    longest_comment: ClassVar[int]
    page_size: ClassVar[dict[str, int]] = {"per_page": 100}
    needed_rights: ClassVar[str]

    def __init__(self, site: Site, trust: Trust) -> None:
        self.site = site
        self.token_variable = find_token_variable(site)
        try:
            self._token = read_key(self.token_variable) if self.token_variable else ""
        except EffectError as error:
            raise Refusal(Code.NO_TOKEN, error.message, error.hint) from None
        self._mask = Masker({"services": {"forge": {"token_env": self.token_variable}}})
        runtime = Runtime(trust, self._mask, threading.Event())
        endpoint = Endpoint(site.api, self.token_variable)
        self._connection = Connection(runtime, endpoint, _TIMEOUT, _RETRIES, needs_approval=False)

    @abstractmethod
    def user(self) -> str:
        """Return the token's owner, as `Comment.author` has it."""

    @abstractmethod
    def comments(self, request: int) -> Iterator[Comment]:
        """Yield a request's comments, the oldest first."""

    @abstractmethod
    def add_comment(self, request: int, body: str) -> Comment: ...

    @abstractmethod
    def edit_comment(self, request: int, comment: int, body: str) -> None: ...

    @abstractmethod
    def requests(self, branch: str, *, only_open: bool) -> Iterator[Request]:
        """Yield the requests from a branch of the source repository, the newest first.

        A branch of that name in another fork does not count.
        """

    @abstractmethod
    def add_request(self, branch: str, base: str, title: str, body: str) -> Request: ...

    @abstractmethod
    def link_to_open(self, branch: str, base: str, title: str) -> str:
        """Return the page on which a person can open the request by hand."""

    def clean_text(self, text: str) -> str:
        """Return text as the forge stores it, so that an unchanged comment compares equal."""
        text = text.encode(errors="replace").decode()
        text = text.replace("\r", "").replace("\0", "")
        return self._hide_token(text).strip()

    def close(self) -> None:
        self._connection.close()

    def _build_headers(self) -> dict[str, str]:
        headers = {"accept": "application/json"}
        if self._token:
            headers["authorization"] = f"Bearer {self._token}"
        return headers

    def _call(self, method: str, path: str, body: Any = None) -> Any:
        """Send a request, and return the JSON object that answers it."""
        return self._read_json(self._send(method, path, body), f"{method} {path}")

    def _list_items(self, path: str, **query: str) -> Iterator[Any]:
        """Yield the items on all the pages of a list."""
        # By number: the link to the next page could take the token elsewhere.
        for page in range(1, _MOST_PAGES + 1):
            page_query = urlencode({**query, **self.page_size, "page": page})
            response = self._send("GET", f"{path}?{page_query}")
            items = self._read_json(response, f"GET {path}", list)
            yield from items
            if not (items and _has_next_page(response)):
                return
        raise Fault(Code.FORGE_FAILED, f"{self.site.api}{path} has more than {_MOST_PAGES:,} pages")

    def _send(self, method: str, path: str, body: Any = None) -> Response:
        headers = self._build_headers()
        is_repeatable = method != "POST"
        try:
            return self._connection.request(
                method, path, headers, body, is_repeatable=is_repeatable
            )
        except EffectError as error:
            hint = "try again later; if the address is wrong, set SYNCD_FORGE_URL"
            raise Fault(Code.FORGE_FAILED, self._hide_token(error.message), hint) from None

    def _read_json(self, response: Response, call: str, shape: type = dict) -> Any:
        if not response.is_success:
            raise self._explain_failure(response, call)
        not_understood = Fault(
            Code.FORGE_FAILED,
            f"{self.site.api} does not answer as {self.site.forge} does",
            "check SYNCD_FORGE and SYNCD_FORGE_URL",
        )
        value = response.json()
        if not isinstance(value, shape):
            raise not_understood
        return _guard_objects(value, not_understood)

    def _explain_failure(self, response: Response, call: str) -> SyncdError:
        status = response.status
        answer = response.describe(self._mask)
        message = self._hide_token(f"{self.site.address.url} answered {call} with {answer}")
        token = f"the token in {self.token_variable}"
        if status == 403 and _is_rate_limit(response):
            return Fault(Code.FORGE_FAILED, message, "that is its rate limit; try again later")
        if status in (401, 403, 404) and not self.token_variable:
            hint = f"a private repository needs a token; {how_to_give_a_token(self.site)}"
            return Refusal(Code.NO_TOKEN, message, hint)
        if status == 401:
            return Fault(Code.FORGE_DENIED, message, f"{token} is wrong or has expired")
        if status == 403:
            hint = (
                f"{token} needs {self.needed_rights}; "
                "in CI, a fork's request gets one that only reads"
            )
            return Fault(Code.FORGE_DENIED, message, hint)
        if status == 404:
            hint = f"check the request's number, and that {token} can see {self.site.repository}"
            return Refusal(Code.FORGE_NOT_FOUND, message, hint)
        if response.is_redirect:
            hint = "if the repository has moved, put its new URL in the remote"
            return Fault(Code.FORGE_FAILED, message, hint)
        hint = "a new request needs a pushed branch that differs from its base"
        return Refusal(Code.FORGE_REJECTED, message, hint)

    def _hide_token(self, text: str) -> str:
        return text.replace(self._token, MASK) if self._token else text


class _GuardedObject(dict[str, Any]):
    """A JSON object in which a missing field is the forge's fault, and not a crash."""

    def __init__(self, fields: dict[str, Any], fault: Fault) -> None:
        super().__init__(fields)
        self._fault = fault

    def __missing__(self, key: str) -> Any:
        raise self._fault


def _guard_objects(value: Any, fault: Fault) -> Any:
    if isinstance(value, list):
        return [_guard_objects(item, fault) for item in value]
    if isinstance(value, dict):
        fields = {key: _guard_objects(item, fault) for key, item in value.items()}
        return _GuardedObject(fields, fault)
    return value


def _has_next_page(response: Response) -> bool:
    headers = response.headers
    return bool(headers.get("x-next-page")) or 'rel="next"' in headers.get("link", "")


def _is_rate_limit(response: Response) -> bool:
    headers = response.headers
    return headers.get("x-ratelimit-remaining") == "0" or "retry-after" in headers
