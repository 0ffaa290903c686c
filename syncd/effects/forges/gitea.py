"""Gitea and Forgejo."""

from collections.abc import Iterator
from typing import ClassVar

from syncd.effects.forges.client import Request
from syncd.effects.forges.pulls import PullsClient, read_pull


class Gitea(PullsClient):
    # It states no limit, and GitHub's is as much as anyone reads.
    longest_comment = 65_536
    page_size: ClassVar[dict[str, int]] = {"limit": 50}
    needed_rights = "the scopes write:issue, write:repository and read:user"

    def user(self) -> str:
        return str(self._call("GET", "/user")["login"])

    def requests(self, branch: str, *, only_open: bool) -> Iterator[Request]:
        state = "open" if only_open else "all"
        for pull in self._list_items(f"{self._root}/pulls", state=state):
            # `ref` stops naming the branch once that is deleted, and `label` does not.
            source = (pull["head"]["repo"] or {}).get("full_name", "")
            if pull["head"]["label"] == branch and source.lower() == self.site.source.lower():
                yield read_pull(pull)
