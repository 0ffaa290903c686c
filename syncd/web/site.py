"""What all requests share: the repository, the token and the templates."""

from functools import cached_property
from urllib.parse import quote, urlencode

from syncd.base.location import Location
from syncd.operations.pool import Pool
from syncd.operations.retry import open_checkout
from syncd.repo.checkout import Checkout
from syncd.storage.git.program import read_identity
from syncd.web.templating import create_templates

PAGES_AT_ONCE = 4


class Site:
    def __init__(self, location: Location, port: int, token: str) -> None:
        self.location = location
        self.port = port
        self.token = token
        self.checkouts = Pool(lambda: open_checkout(location), most_idle=PAGES_AT_ONCE)
        # Apart, so that a poll never takes the checkout whose caches a page could use.
        self.stamp_readers = Pool(lambda: open_checkout(location), most_idle=1)
        self.templates = create_templates()
        self.templates.globals |= {"url": self.url, "token": token}

    def url(self, /, *segments: object, **query: object) -> str:
        """Build a link, with the token. Each segment is quoted, and a value of None is left out."""
        path = "/".join(quote(str(segment), safe="", errors="replace") for segment in segments)
        given = {name: value for name, value in query.items() if value is not None}
        return f"/{path}?" + urlencode(given | {"token": self.token}, errors="replace")

    def name_actor(self, checkout: Checkout) -> str:
        """Return the name that actions are recorded under, which is the command line's."""
        return checkout.actor() or self._git_user

    @cached_property
    def _git_user(self) -> str:
        return read_identity(self.location).name

    def close(self) -> None:
        self.checkouts.close()
        self.stamp_readers.close()
