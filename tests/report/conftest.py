import os
import shutil

import pytest

from tests.evals.suites import directive


@pytest.fixture
def evaluable(repo, server, monkeypatch):
    """With a directive `d`, two scripted models, and everything trusted."""
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.commit({".syncd.yaml": server.config()} | directive("Be brief."))
    return repo


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a repository's report. The test fails if the page logs, throws or asks for anything."""
    noise = []
    tabs = []

    def show(repo, *arguments, **page_options):
        file = tmp_path / f"report{len(tabs)}.html"
        repo.syncd("report", "--html", os.fspath(file), *arguments)

        def note_request(request):
            if request.url != file.as_uri():
                noise.append(request.url)

        tab = browser.new_page(offline=True, **page_options)
        tabs.append(tab)
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda message: noise.append(message))
        tab.on("request", note_request)
        tab.goto(file.as_uri())
        return tab

    yield show
    for tab in tabs:
        tab.close()
    assert noise == []
