"""GitHub and GitHub Enterprise."""

from collections.abc import Iterator

from syncd.effects.forges.client import Request
from syncd.effects.forges.pulls import PullsClient, read_pull
from syncd.effects.forges.sites import Site
from syncd.effects.trust import Trust


class GitHub(PullsClient):
    longest_comment = 65_536
    needed_rights = "the permission `pull-requests: write`"

    def __init__(self, site: Site, trust: Trust) -> None:
        # Enterprise Server has GraphQL beside /api/v3, not under it.
        self._rest_prefix = "/v3" if site.api.endswith("/api/v3") else ""
        super().__init__(site._replace(api=site.api.removesuffix(self._rest_prefix)), trust)

    @property
    def _root(self) -> str:
        return self._rest_prefix + super()._root

    def user(self) -> str:
        response = self._send("GET", f"{self._rest_prefix}/user")
        if response.status != 403:
            return str(self._read_json(response, "GET /user")["login"])
        # An app's token, which a workflow's is, may not call /user.
        data = self._call("POST", "/graphql", {"query": "{ viewer { login } }"}).get("data")
        if not data:
            raise self._explain_failure(response, "GET /user")
        # GraphQL names the app with or without the suffix.
        app = data["viewer"]["login"].removesuffix("[bot]")
        return f"{app}[bot]"

    def requests(self, branch: str, *, only_open: bool) -> Iterator[Request]:
        state = "open" if only_open else "all"
        pulls = self._list_items(f"{self._root}/pulls", head=self._add_owner(branch), state=state)
        return (read_pull(pull) for pull in pulls if pull["head"]["ref"] == branch)

    def _build_headers(self) -> dict[str, str]:
        return super()._build_headers() | {"accept": "application/vnd.github+json"}
