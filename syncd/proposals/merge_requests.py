"""Comments on merge requests, opens them, and asks how they stand."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.replies.forges import Opened, Posted, RequestState
from syncd.effects.forges.client import Client, Comment, Request
from syncd.effects.forges.connect import connected
from syncd.effects.forges.sites import find_site
from syncd.effects.forges.tokens import how_to_give_a_token
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.storage.git import program, remotes

_MARKER = "<!-- syncd review -->\n\n"


def post_comment(
    checkout: Checkout, render: Callable[[int], str], request: int | None = None
) -> Posted:
    """Keeps one comment current. `render` gives its Markdown, in at most that many characters."""
    if request is not None:
        require_positive("request", request)
    branch = checkout.store.head().branch
    with _client(checkout, branch) as client:
        site = client.site
        if not client.variable:
            raise Refusal(
                Code.NO_TOKEN,
                f"there is no token for {site.address.url}",
                how_to_give_a_token(site),
            )
        number = request or _current_request(client, branch)
        body, user = _body(client, render), client.user()
        own = _own_comment(client, number, user)
        if own is None:
            url = _add_comment(client, number, user, body).url
            return {"forge": site.forge, "request": number, "url": url, "action": "created"}
        if own.body.replace("\r", "").strip() == body:
            return {"forge": site.forge, "request": number, "url": own.url, "action": "unchanged"}
        client.edit_comment(number, own.id, body)
        return {"forge": site.forge, "request": number, "url": own.url, "action": "updated"}


def open_request(checkout: Checkout, branch: str, base: str, title: str, body: str) -> Opened:
    """Opens a request for a branch that is pushed, or finds the open one. With no token, it only gives a link."""
    with _client(checkout, branch) as client:
        forge = client.site.forge
        if not client.variable:
            return {
                "forge": forge,
                "request": None,
                "url": client.link_to_open(branch, base, title),
                "action": "link",
            }
        if (found := _open_one(client, branch, base)) is None:
            try:
                made = client.add_request(branch, base, title, client.as_sent(body))
                return {
                    "forge": forge,
                    "request": made.number,
                    "url": made.url,
                    "action": "created",
                }
            except SyncdError:
                # Someone else got in first, or it was opened and the answer was lost.
                with suppress(SyncdError):
                    found = _open_one(client, branch, base)
                if found is None:
                    raise
        return {"forge": forge, "request": found.number, "url": found.url, "action": "found"}


def request_state(checkout: Checkout, branch: str) -> RequestState:
    """Of the branch's open request, or else its latest. A public repository needs no token."""
    with _client(checkout, branch) as client:
        found = next(client.requests(branch, only_open=True), None)
        found = found or next(client.requests(branch, only_open=False), None)
        if found is None:
            return {"forge": client.site.forge, "request": None, "url": None, "state": "none"}
        return {
            "forge": client.site.forge,
            "request": found.number,
            "url": found.url,
            "state": found.state,
        }


def _client(checkout: Checkout, branch: str | None) -> AbstractContextManager[Client]:
    def url_of(name: str | None) -> str | None:
        return name and program.answer(checkout.location, "remote", "get-url", "--", name)

    pushed = branch and url_of(remotes.for_pushing(checkout.store, branch))
    return connected(
        find_site(url_of(remotes.for_requests(checkout.store)), pushed), checkout.location
    )


def _current_request(client: Client, branch: str | None) -> int:
    job = client.site.job
    if job and job.request:
        return job.request
    branch = branch or (job.branch if job else None)
    if not branch:
        raise Refusal(
            Code.NO_REQUEST,
            "HEAD is on no branch, so it has no merge request",
            "name one with --request N",
        )
    found = list(client.requests(branch, only_open=True))
    if len(found) != 1:
        message = (
            f"{client.site.repository} has {len(found) or 'no'} open merge requests from {branch}"
        )
        raise Refusal(
            Code.NO_REQUEST,
            message,
            ("" if found else "open one, or ") + "name one with --request N",
        )
    return found[0].number


def _body(client: Client, render: Callable[[int], str]) -> str:
    room = client.longest_comment - len(_MARKER)
    body = client.as_sent(_MARKER + render(room))
    # Escaping for the forge can make it longer.
    if (excess := len(body) - client.longest_comment) > 0:
        body = client.as_sent(_MARKER + render(max(room - excess, room // 4)))
    return body[: client.longest_comment]


def _own_comment(client: Client, request: int, user: str) -> Comment | None:
    """Anyone can write the marker, and a maintainer's token can edit their comment, so the author must match too."""
    marked = (one for one in client.comments(request) if one.body.startswith(_MARKER.strip()))
    return next((one for one in marked if one.author == user), None)


def _add_comment(client: Client, request: int, user: str, body: str) -> Comment:
    try:
        return client.add_comment(request, body)
    except Fault:
        # It may have landed though the answer was lost.
        with suppress(SyncdError):
            if landed := _own_comment(client, request, user):
                return landed
        raise


def _open_one(client: Client, branch: str, base: str) -> Request | None:
    return next((one for one in client.requests(branch, only_open=True) if one.base == base), None)
