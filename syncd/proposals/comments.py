"""Keep syncd's one comment on a merge request current."""

from collections.abc import Callable
from contextlib import suppress

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.hints import Hint, Option
from syncd.base.replies.forges import Posted
from syncd.effects.forges.client import Client, Comment
from syncd.effects.forges.tokens import how_to_give_a_token
from syncd.proposals.forge import open_forge
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive

_MARKER = "<!-- syncd review -->\n\n"


def post_comment(
    checkout: Checkout, render: Callable[[int], str], request: int | None = None
) -> Posted:
    """Add or update the comment. `render(limit)` returns Markdown of at most `limit` characters."""
    if request is not None:
        require_positive("request", request)
    branch = checkout.store.head().branch
    with open_forge(checkout, branch) as client:
        site = client.site
        if not client.token_variable:
            message = f"there is no token for {site.address.url}"
            raise Refusal(Code.NO_TOKEN, message, how_to_give_a_token(site))
        number = request or _find_current_request(client, branch)
        body = _render_body(client, render)
        user = client.user()

        comment = _find_own_comment(client, number, user)
        if comment is None:
            comment = _add_comment(client, number, user, body)
            return Posted(forge=site.forge, request=number, url=comment.url, action="created")
        if comment.body.replace("\r", "").strip() == body:
            return Posted(forge=site.forge, request=number, url=comment.url, action="unchanged")
        client.edit_comment(number, comment.id, body)
        return Posted(forge=site.forge, request=number, url=comment.url, action="updated")


def _find_current_request(client: Client, branch: str | None) -> int:
    """Find the request that the CI job runs for, or else the branch's one open request."""
    job = client.site.job
    if job and job.request:
        return job.request
    if job and not branch:
        branch = job.branch
    name_one = Hint("name one with ", Option("request", "N"))
    if not branch:
        raise Refusal(Code.NO_REQUEST, "HEAD is on no branch, so it has no merge request", name_one)
    requests = list(client.requests(branch, only_open=True))
    if len(requests) == 1:
        return requests[0].number
    count = len(requests) or "no"
    message = f"{client.site.repository} has {count} open merge requests from {branch}"
    hint = name_one if requests else Hint("open one, or ", name_one)
    raise Refusal(Code.NO_REQUEST, message, hint)


def _render_body(client: Client, render: Callable[[int], str]) -> str:
    room = client.longest_comment - len(_MARKER)
    body = client.clean_text(_MARKER + render(room))
    excess = len(body) - client.longest_comment  # Escaping for the forge can make it longer.
    if excess > 0:
        body = client.clean_text(_MARKER + render(max(room - excess, room // 4)))
    return body[: client.longest_comment]


def _find_own_comment(client: Client, request: int, user: str) -> Comment | None:
    # Anyone can write the marker, and a maintainer's token can edit their comment.
    # So the author must match too.
    for comment in client.comments(request):
        if comment.body.startswith(_MARKER.strip()) and comment.author == user:
            return comment
    return None


def _add_comment(client: Client, request: int, user: str, body: str) -> Comment:
    try:
        return client.add_comment(request, body)
    except Fault:
        # It may have been added, though the answer was lost.
        with suppress(SyncdError):
            comment = _find_own_comment(client, request, user)
            if comment:
                return comment
        raise
