"""What the function of a page is given, and how it is listed."""

import os
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.wording import clipped
from syncd.operations.operation import Operation, Parameters, Reply
from syncd.operations.retry import perform
from syncd.repo.checkout import Checkout
from syncd.report.page import spell_invisible
from syncd.web.changes import read_edit_stamp, read_stamp
from syncd.web.paging import PAGE_SIZE, Paging, choose_page
from syncd.web.site import Site

_LONGEST_NUMBER = 15


class PageRequest:
    """One request, with a checkout that no other thread uses meanwhile."""

    def __init__(
        self, site: Site, checkout: Checkout, request: Request, form: Mapping[str, str]
    ) -> None:
        self.checkout = checkout
        self.params: Mapping[str, str] = request.path_params
        self.query: Mapping[str, str] = request.query_params
        self.form = form
        self.url = site.url
        self.is_post = request.method == "POST"
        self._site = site
        self._segments = request.scope["path"].split("/")[1:]
        # It is read before the page's data, so that a change in between is not missed.
        self._stamp = read_stamp(checkout)
        self._changes_url = site.url("changes")

    def follow_edits(self) -> None:
        """Have the page redrawn when a definition is saved. Call it before reading any."""
        self._stamp += read_edit_stamp(self.checkout)
        self._changes_url = self.url("changes", edits=1)

    def call(
        self,
        operation: Operation[Parameters, Reply],
        /,
        *positional: Parameters.args,
        **named: Parameters.kwargs,
    ) -> Reply:
        """Call an operation, as the command line does. Its warnings are shown on the page."""
        assert self.is_post or not operation.must_write, "a GET changes nothing"
        earlier = self.checkout.warning_hints
        try:
            return perform(self.checkout, operation, operation.name_arguments(positional) | named)
        finally:
            for warning in earlier:
                self.checkout.warn(warning)

    def number(self, name: str, default: int) -> int:
        """Read a whole number from the URL's path or query, or from the form."""
        text = self.params.get(name) or self.query.get(name) or self.form.get(name)
        if not text:
            return default
        if not (text.isascii() and text.isdigit() and len(text) <= _LONGEST_NUMBER):
            message = f"{name} must be a whole number, and is {clipped(text, 40)!r}"
            raise UsageError(Code.BAD_VALUE, message, "check the address")
        return int(text)

    def paging(self, total: int, size: int = PAGE_SIZE) -> Paging:
        return choose_page(self.number("page", 1), size, total)

    def here(self, **changes: object) -> str:
        """Link to this page with a changed query. None takes a value out."""
        query = {**self.query, "notice": None, **changes}
        return self.url(*self._segments, **query)

    def render(self, template: str, /, **values: object) -> Response:
        frame = Frame(
            repository=os.path.basename(self.checkout.location.top),
            branch=self.checkout.store.head().branch,
            actor=self._site.name_actor(self.checkout),
            stamp=self._stamp,
            changes_url=self._changes_url,
            notice=self.query.get("notice", ""),
            warnings=self.checkout.warnings,
        )
        page = self._site.templates.get_template(template)
        html = page.render(values, request=self, frame=frame)
        return HTMLResponse(spell_invisible(html))

    def redirect(self, *segments: object, notice: str | None = None, **query: object) -> Response:
        """End a POST by leading to a page, where `notice` says what was done."""
        return RedirectResponse(self.url(*segments, notice=notice, **query), 303)


class Frame(NamedTuple):
    """What every page shows around its own content."""

    repository: str
    branch: str | None
    actor: str
    stamp: str
    changes_url: str
    notice: str
    warnings: list[str]


View = Callable[[PageRequest], Response]


class Route(NamedTuple):
    method: Literal["GET", "POST"]
    pattern: str  # As Starlette writes it, such as /walks/{id}.
    view: View
