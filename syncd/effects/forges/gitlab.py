"""GitLab, hosted or self-managed."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from syncd.effects.forges.client import Client, Comment, Request

_QUICK_ACTION = re.compile(r"^(?=/\w+(?:\s|$))", re.MULTILINE)


class GitLab(Client):
    longest_comment = 1_000_000
    needs = "the scope `api` and the role Developer"

    def as_sent(self, text: str) -> str:
        # GitLab runs a line such as `/merge` as a command of the token's owner. An indented one is only text.
        return _QUICK_ACTION.sub(" ", super().as_sent(text))

    def user(self) -> str:
        return str(self.call("GET", "/user")["username"])

    def comments(self, request: int) -> Iterator[Comment]:
        notes = self.pages(self._notes(request), order_by="created_at", sort="asc")
        return (self._comment(request, note) for note in notes if not note.get("system"))

    def add_comment(self, request: int, body: str) -> Comment:
        return self._comment(request, self.call("POST", self._notes(request), {"body": body}))

    def edit_comment(self, request: int, comment: int, body: str) -> None:
        self.call("PUT", f"{self._notes(request)}/{comment}", {"body": body})

    def requests(self, branch: str, *, only_open: bool) -> Iterator[Request]:
        source, path = (
            self._id(self.site.source),
            f"{_project(self.site.repository)}/merge_requests",
        )
        found = self.pages(path, source_branch=branch, state="opened" if only_open else "all")
        return (_request(one) for one in found if one["source_project_id"] == source)

    def add_request(self, branch: str, base: str, title: str, body: str) -> Request:
        wanted: dict[str, Any] = {
            "source_branch": branch,
            "target_branch": base,
            "title": title,
            "description": body,
        }
        if self.site.source != self.site.repository:
            wanted["target_project_id"] = self._id(self.site.repository)
        return _request(self.call("POST", f"{_project(self.site.source)}/merge_requests", wanted))

    def link_to_open(self, branch: str, base: str, title: str) -> str:
        fields = {"source_branch": branch, "target_branch": base, "title": title}
        query = urlencode({f"merge_request[{name}]": value for name, value in fields.items()})
        return f"{self.site.address.url}/{self.site.source}/-/merge_requests/new?{query}"

    def _id(self, repository: str) -> int:
        return int(self.call("GET", _project(repository))["id"])

    def _notes(self, request: int) -> str:
        return f"{_project(self.site.repository)}/merge_requests/{request}/notes"

    def _comment(self, request: int, note: dict[str, Any]) -> Comment:
        url = f"{self.site.page}/-/merge_requests/{request}#note_{note['id']}"
        return Comment(int(note["id"]), note["author"]["username"], note["body"], url)


def _project(repository: str) -> str:
    return f"/projects/{quote(repository, safe='')}"


def _request(found: dict[str, Any]) -> Request:
    # `locked` is the moment of merging, and counts as open.
    request = Request(int(found["iid"]), found["web_url"], "open", found["target_branch"])
    return (
        request._replace(state=found["state"])
        if found["state"] in ("merged", "closed")
        else request
    )
