import contextlib
import threading

import httpx
import pytest

from syncd.base.location import locate
from syncd.base.loopback import listen
from syncd.web.app import create_server
from syncd.web.site import Site
from tests.report.conftest import browser  # noqa: F401

TOKEN = "token-for-tests"


class Ui:
    """`syncd ui` on a thread of this process. `get` and `post` add the token."""

    def __init__(self, repo):
        listener = listen(0, "port")
        port = listener.getsockname()[1]
        self.origin = f"http://127.0.0.1:{port}"
        self.site = Site(locate(str(repo.path)), port, TOKEN)
        self.client = httpx.Client(trust_env=False, verify=False, timeout=60)
        self._server = create_server(self.site)
        self._thread = threading.Thread(target=self._server.run, args=([listener],))
        self._thread.start()

    def url(self, path="/"):
        return str(httpx.URL(self.origin + path).copy_set_param("token", TOKEN))

    def get(self, path="/", status=200):
        response = self.client.get(self.url(path))
        assert response.status_code == status, response.text
        return response.text

    def post(self, path, /, **form):
        """Answers 303 when it is done, and 400 or 409 when it is refused."""
        return self.client.post(self.url(path), data=form)

    def close(self):
        self.client.close()
        self._server.should_exit = self._server.force_exit = True
        self._thread.join()
        self.site.close()


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:
        yield lambda repo: stack.enter_context(contextlib.closing(Ui(repo)))


@pytest.fixture
def ui(serve, repo):
    return serve(repo)


@pytest.fixture
def visit(browser, serve):  # noqa: F811
    """Opens a URL in Chromium. The test fails if a script throws, or the policy blocks anything."""
    noise = []
    contexts = []

    def note_message(message):
        # Chromium also logs each refusal's status, which is no fault of the page.
        if not message.text.startswith("Failed to load resource"):
            noise.append(message.text)

    def visit(url, **options):
        contexts.append(browser.new_context(**options))
        tab = contexts[-1].new_page()
        tab.on("console", note_message)
        for event in ("pageerror", "dialog"):
            tab.on(event, lambda message: noise.append(message))
        tab.goto(url)
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert noise == []
