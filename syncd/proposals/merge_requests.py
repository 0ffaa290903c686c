"""Open merge requests on the forge, and ask how they stand."""

from contextlib import suppress

from syncd.base.errors import SyncdError
from syncd.base.replies.forges import Opened, RequestState
from syncd.effects.forges.client import Client, Request
from syncd.proposals.forge import open_forge
from syncd.repo.checkout import Checkout


def open_request(checkout: Checkout, branch: str, base: str, title: str, body: str) -> Opened:
    """Open a request for a pushed branch, or find its open one. With no token, only give a link."""
    with open_forge(checkout, branch) as client:
        forge = client.site.forge
        if not client.token_variable:
            link = client.link_to_open(branch, base, title)
            return Opened(forge=forge, request=None, url=link, action="link")
        request = _find_open_request(client, branch, base)
        if request is None:
            try:
                new = client.add_request(branch, base, title, client.clean_text(body))
            except SyncdError:
                # Someone else got in first, or it was opened and the answer was lost.
                with suppress(SyncdError):
                    request = _find_open_request(client, branch, base)
                if request is None:
                    raise
            else:
                return Opened(forge=forge, request=new.number, url=new.url, action="created")
        return Opened(forge=forge, request=request.number, url=request.url, action="found")


def fetch_request_state(checkout: Checkout, branch: str) -> RequestState:
    """Describe a branch's open request, or else its latest. A public repository needs no token."""
    with open_forge(checkout, branch) as client:
        forge = client.site.forge
        request = next(client.requests(branch, only_open=True), None)
        if request is None:
            request = next(client.requests(branch, only_open=False), None)
    if request is None:
        return RequestState(forge=forge, request=None, url=None, state="none")
    return RequestState(forge=forge, request=request.number, url=request.url, state=request.state)


def _find_open_request(client: Client, branch: str, base: str) -> Request | None:
    for request in client.requests(branch, only_open=True):
        if request.base == base:
            return request
    return None
