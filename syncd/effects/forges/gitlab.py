"""GitLab, hosted or self-managed."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from syncd.effects.forges.client import Client, Comment, Request, RequestState

_QUICK_ACTION = re.compile(r"^(?=/\w+(?:\s|$))", re.MULTILINE)


class GitLab(Client):
    longest_comment = 1_000_000
    needed_rights = "the scope `api` and the role Developer"

    def clean_text(self, text: str) -> str:
        # GitLab runs a line such as `/merge` as a command of the token's owner.
        # An indented one is only text.
        return _QUICK_ACTION.sub(" ", super().clean_text(text))

    def user(self) -> str:
        return str(self._call("GET", "/user")["username"])

    def comments(self, request: int) -> Iterator[Comment]:
        notes = self._list_items(self._notes_path(request), order_by="created_at", sort="asc")
        return (self._read_note(request, note) for note in notes if not note.get("system"))

    def add_comment(self, request: int, body: str) -> Comment:
        note = self._call("POST", self._notes_path(request), {"body": body})
        return self._read_note(request, note)

    def edit_comment(self, request: int, comment: int, body: str) -> None:
        self._call("PUT", f"{self._notes_path(request)}/{comment}", {"body": body})

    def requests(self, branch: str, *, only_open: bool) -> Iterator[Request]:
        source_id = self._fetch_project_id(self.site.source)
        items = self._list_items(
            f"{_project_path(self.site.repository)}/merge_requests",
            source_branch=branch,
            state="opened" if only_open else "all",
        )
        return (_read_request(item) for item in items if item["source_project_id"] == source_id)

    def add_request(self, branch: str, base: str, title: str, body: str) -> Request:
        fields: dict[str, Any] = {
            "source_branch": branch,
            "target_branch": base,
            "title": title,
            "description": body,
        }
        if self.site.source != self.site.repository:
            fields["target_project_id"] = self._fetch_project_id(self.site.repository)
        path = f"{_project_path(self.site.source)}/merge_requests"
        return _read_request(self._call("POST", path, fields))

    def link_to_open(self, branch: str, base: str, title: str) -> str:
        fields = {"source_branch": branch, "target_branch": base, "title": title}
        query = urlencode({f"merge_request[{name}]": value for name, value in fields.items()})
        return f"{self.site.address.url}/{self.site.source}/-/merge_requests/new?{query}"

    def _fetch_project_id(self, repository: str) -> int:
        return int(self._call("GET", _project_path(repository))["id"])

    def _notes_path(self, request: int) -> str:
        return f"{_project_path(self.site.repository)}/merge_requests/{request}/notes"

    def _read_note(self, request: int, note: dict[str, Any]) -> Comment:
        url = f"{self.site.page}/-/merge_requests/{request}#note_{note['id']}"
        return Comment(int(note["id"]), note["author"]["username"], note["body"], url)


def _project_path(repository: str) -> str:
    return f"/projects/{quote(repository, safe='')}"


def _read_request(item: dict[str, Any]) -> Request:
    # `locked` is the moment of merging, and counts as open.
    state: RequestState = item["state"] if item["state"] in ("merged", "closed") else "open"
    return Request(int(item["iid"]), item["web_url"], state, item["target_branch"])
