"""Home: what waits for a person, the walks under way, and each suite's trend."""

from starlette.responses import Response

from syncd.web.request import PageRequest, Route


def show_home(request: PageRequest) -> Response:
    return request.render("home.html")


ROUTES = [Route("GET", "/", show_home)]
