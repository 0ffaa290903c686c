"""Connect to the forge of this clone's remote."""

from contextlib import AbstractContextManager

from syncd.effects.forges.client import Client
from syncd.effects.forges.connect import connect_to_forge
from syncd.effects.forges.sites import find_site
from syncd.repo.checkout import Checkout
from syncd.storage.git import program, remotes


def open_forge(checkout: Checkout, branch: str | None) -> AbstractContextManager[Client]:
    """Connect to the forge that takes this clone's requests. `branch` may be on a fork of it."""
    upstream_url = _read_url(checkout, remotes.choose_request_remote(checkout.store))
    push_remote = remotes.choose_push_remote(checkout.store, branch) if branch else None
    push_url = _read_url(checkout, push_remote)
    return connect_to_forge(find_site(upstream_url, push_url), checkout.location)


def _read_url(checkout: Checkout, remote: str | None) -> str | None:
    if not remote:
        return None
    return program.answer(checkout.location, "remote", "get-url", "--", remote)
