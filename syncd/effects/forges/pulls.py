"""The calls that GitHub and Gitea share."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from syncd.effects.forges.client import Client, Comment, Request, RequestState


class PullsClient(Client):
    @property
    def _root(self) -> str:
        return f"/repos/{quote(self.site.repository)}"

    def comments(self, request: int) -> Iterator[Comment]:
        # Issues share their numbers and these calls with pull requests.
        # A mistyped number must not land on one.
        self._call("GET", f"{self._root}/pulls/{request}")
        return map(_read_comment, self._list_items(f"{self._root}/issues/{request}/comments"))

    def add_comment(self, request: int, body: str) -> Comment:
        comment = self._call("POST", f"{self._root}/issues/{request}/comments", {"body": body})
        return _read_comment(comment)

    def edit_comment(self, request: int, comment: int, body: str) -> None:
        self._call("PATCH", f"{self._root}/issues/comments/{comment}", {"body": body})

    def add_request(self, branch: str, base: str, title: str, body: str) -> Request:
        fields = {"head": self._name_head(branch), "base": base, "title": title, "body": body}
        return read_pull(self._call("POST", f"{self._root}/pulls", fields))

    def link_to_open(self, branch: str, base: str, title: str) -> str:
        head = quote(self._name_head(branch), safe="/:")
        query = urlencode({"expand": 1, "title": title})
        return f"{self.site.page}/compare/{quote(base)}...{head}?{query}"

    def _name_head(self, branch: str) -> str:
        if self.site.source == self.site.repository:
            return branch
        return self._add_owner(branch)

    def _add_owner(self, branch: str) -> str:
        owner = self.site.source.partition("/")[0]
        return f"{owner}:{branch}"


def read_pull(pull: dict[str, Any]) -> Request:
    return Request(int(pull["number"]), pull["html_url"], _read_state(pull), pull["base"]["ref"])


def _read_state(pull: dict[str, Any]) -> RequestState:
    if pull["state"] == "open":
        return "open"
    return "merged" if pull.get("merged_at") else "closed"


def _read_comment(comment: dict[str, Any]) -> Comment:
    user = comment["user"] or {}  # It is null once their account is deleted.
    body = comment.get("body") or ""
    return Comment(int(comment["id"]), user.get("login", ""), body, comment["html_url"])
