"""What the forges have in common: calls, pages and errors."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, NamedTuple
from urllib.parse import urlencode

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.effects.forges.sites import Site
from syncd.effects.forges.tokens import how_to_give_a_token, token_variable
from syncd.effects.http import Connection, Response, secret_in
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.secrets import MASK, Masker
from syncd.effects.trust import Endpoint, Trust

_SECONDS = 30
_RETRIES = 3
_MOST_PAGES = 1000


class Comment(NamedTuple):
    id: int
    author: str
    body: str
    url: str


class Request(NamedTuple):
    number: int
    url: str
    state: Literal["open", "merged", "closed"]
    base: str


class _Reply(dict[str, Any]):
    """A JSON object in which a missing field is the forge's fault, and not a crash."""

    fault: Fault

    @classmethod
    def of(cls, value: Any, fault: Fault) -> Any:
        if isinstance(value, list):
            return [cls.of(inner, fault) for inner in value]
        if not isinstance(value, dict):
            return value
        reply = cls({key: cls.of(inner, fault) for key, inner in value.items()})
        reply.fault = fault
        return reply

    def __missing__(self, key: str) -> Any:
        raise self.fault


class Client(ABC):
    longest_comment: ClassVar[int]
    page_size: ClassVar[dict[str, int]] = {"per_page": 100}
    needs: ClassVar[str]

    def __init__(self, site: Site, trust: Trust) -> None:
        self.site = site
        self.variable = token_variable(site)
        try:
            self._token = secret_in(self.variable) if self.variable else ""
        except EffectError as error:
            raise Refusal(Code.NO_TOKEN, error.message, error.hint) from None
        mask = Masker({"services": {"forge": {"token_env": self.variable}}})
        world, endpoint = Runtime(trust, mask, threading.Event()), Endpoint(site.api, self.variable)
        self._connection = Connection(world, endpoint, _SECONDS, _RETRIES, needs_approval=False)
        self._mask = mask

    @abstractmethod
    def user(self) -> str:
        """The token's owner, as `Comment.author` has it."""

    @abstractmethod
    def comments(self, request: int) -> Iterator[Comment]:
        """The oldest first."""

    @abstractmethod
    def add_comment(self, request: int, body: str) -> Comment: ...

    @abstractmethod
    def edit_comment(self, request: int, comment: int, body: str) -> None: ...

    @abstractmethod
    def requests(self, branch: str, *, only_open: bool) -> Iterator[Request]:
        """From this branch of the source repository, and not one of that name in another fork. The newest first."""

    @abstractmethod
    def add_request(self, branch: str, base: str, title: str, body: str) -> Request: ...

    @abstractmethod
    def link_to_open(self, branch: str, base: str, title: str) -> str: ...

    def headers(self, token: str) -> dict[str, str]:
        return {"accept": "application/json"} | (
            {"authorization": f"Bearer {token}"} if token else {}
        )

    def as_sent(self, text: str) -> str:
        """In the form that the forge stores, so that an unchanged comment compares equal."""
        text = text.encode(errors="replace").decode().replace("\r", "").replace("\0", "")
        return self._without_token(text).strip()

    def close(self) -> None:
        self._connection.close()

    def send(self, method: str, path: str, body: Any = None) -> Response:
        try:
            return self._connection.request(
                method, path, self.headers(self._token), body, is_repeatable=method != "POST"
            )
        except EffectError as error:
            hint = "try again later; if the address is wrong, set SYNCD_FORGE_URL"
            raise Fault(Code.FORGE_FAILED, self._without_token(error.message), hint) from None

    def call(self, method: str, path: str, body: Any = None) -> Any:
        return self.read(self.send(method, path, body), f"{method} {path}")

    def pages(self, path: str, **query: str) -> Iterator[Any]:
        """By number. The link to the next page is not followed, since it could take the token elsewhere."""
        for page in range(1, _MOST_PAGES + 1):
            response = self.send(
                "GET", f"{path}?{urlencode({**query, **self.page_size, 'page': page})}"
            )
            items = self.read(response, f"GET {path}", list)
            yield from items
            has_more = response.headers.get("x-next-page") or 'rel="next"' in response.headers.get(
                "link", ""
            )
            if not (items and has_more):
                return
        raise Fault(Code.FORGE_FAILED, f"{self.site.api}{path} has more than {_MOST_PAGES:,} pages")

    def read(self, response: Response, call: str, shape: type = dict) -> Any:
        if not 200 <= response.status < 300:
            raise self._error(response, call)
        if not isinstance(value := response.json(), shape):
            raise self._not_understood()
        return _Reply.of(value, self._not_understood())

    def _not_understood(self) -> Fault:
        message = f"{self.site.api} does not answer as {self.site.forge} does"
        return Fault(Code.FORGE_FAILED, message, "check SYNCD_FORGE and SYNCD_FORGE_URL")

    def _error(self, response: Response, call: str) -> SyncdError:
        site, status, headers = self.site, response.status, response.headers
        message = self._without_token(
            f"{site.address.url} answered {call} with {response.complaint(self._mask)}"
        )
        if status == 403 and (
            headers.get("x-ratelimit-remaining") == "0" or "retry-after" in headers
        ):
            return Fault(Code.FORGE_FAILED, message, "that is its rate limit; try again later")
        if status in (401, 403, 404) and not self.variable:
            return Refusal(
                Code.NO_TOKEN,
                message,
                f"a private repository needs a token; {how_to_give_a_token(site)}",
            )
        if status == 401:
            return Fault(
                Code.FORGE_DENIED, message, f"the token in {self.variable} is wrong or has expired"
            )
        if status == 403:
            hint = f"the token in {self.variable} needs {self.needs}; in CI, a fork's request gets one that only reads"
            return Fault(Code.FORGE_DENIED, message, hint)
        if status == 404:
            hint = f"check the request's number, and that the token in {self.variable} can see {site.repository}"
            return Refusal(Code.FORGE_NOT_FOUND, message, hint)
        if 300 <= status < 400:
            return Fault(
                Code.FORGE_FAILED,
                message,
                "if the repository has moved, put its new URL in the remote",
            )
        return Refusal(
            Code.FORGE_REJECTED,
            message,
            "a new request needs a pushed branch that differs from its base",
        )

    def _without_token(self, text: str) -> str:
        return text.replace(self._token, MASK) if self._token else text
