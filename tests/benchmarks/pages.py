"""Every page of `syncd ui`, with 10,000 directives and 100,000 records.

`python -m tests.benchmarks.pages FOLDER` measures a repository that is there already.
"""

import json
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import psutil

from tests.benchmarks.history import add_records
from tests.benchmarks.library import library, path_name, scratch_repo
from tests.repos import Repo
from tests.web.activity import (
    add_activity,
    crawl,
    find_pattern,
    list_first_links,
    list_patterns,
    name_view,
)

DIRECTIVES, RECORDS = 10_000, 100_000
CASES, ITERATIONS = 40, 10
WORK_TREE_VIEW = f"/paths/{path_name(0)}?worktree=1&"
# What a form leads to, the end of a long list, and the path that has all the walks.
UNLINKED = (
    "/library?q=review+test&",
    "/walks?page=999&",
    f"/paths/{path_name(0)}?",
    WORK_TREE_VIEW,
)
AFTER_AN_EDIT = (WORK_TREE_VIEW, "/suites/answers?")


def fill(repo):
    add_records(repo, RECORDS)
    add_activity(repo, cases=CASES, iterations=ITERATIONS)


def measure(repo):
    with start_ui(repo) as ui:
        links = [link + ui.query for link in (*list_first_links(repo), *UNLINKED)]
        unreached = set(list_patterns())
        for link, _ in crawl(ui, ui.origin, links, most_of_a_view=1):
            unreached.discard(find_pattern(link))
        time_edits(repo, ui)
    assert not unreached, f"no link leads to {unreached}"


def time_edits(repo, ui):
    print("After an edit of a definition")
    draft = repo.path / "directives/draft.yaml"
    try:
        for link in AFTER_AN_EDIT:
            draft.write_text(f"description: Before {link}\n")
            ui.get(ui.origin + link + ui.query)
    finally:
        draft.unlink()


@contextmanager
def start_ui(repo):
    repo.syncd("status")  # Building the indexes has its own figures.
    repo.syncd("status", "--worktree")
    with repo.spawn("ui", "--port", 0, "--json", stderr=None) as server:
        try:
            url = urlsplit(json.loads(server.stdout.readline())["url"])
            with httpx.Client(trust_env=False, timeout=120) as client:
                client.get(f"http://{url.netloc}")  # This waits for the server to start.
                print("View", "First, ms", "Again, ms", "CPU first, ms", "CPU again, ms", sep="\t")
                yield TimedUi(client, server, url)
        finally:
            server.terminate()


class TimedUi:
    """Asks for each page twice. The server's CPU time holds even if the machine is busy."""

    def __init__(self, client, server, url):
        self.origin = f"http://{url.netloc}"
        self.query = url.query
        self._client = client
        self._server = server

    def get(self, url, follow_redirects=True):
        by_clock, by_cpu = [], []
        for _ in range(2):
            began, cpu_before = time.perf_counter(), read_cpu_seconds(self._server)
            response = self._client.get(url, follow_redirects=follow_redirects)
            by_clock.append(time.perf_counter() - began)
            by_cpu.append(read_cpu_seconds(self._server) - cpu_before)
            assert response.status_code == 200, (url, response.text)
        milliseconds = [round(seconds * 1000) for seconds in by_clock + by_cpu]
        print(name_view(url), *milliseconds, sep="\t", flush=True)
        return response


def read_cpu_seconds(server):
    """With that of the git commands that it has run."""
    return sum(psutil.Process(server.pid).cpu_times()[:4])


def main():
    if sys.argv[1:]:
        measure(Repo(sys.argv[1]))
        return
    with scratch_repo(library(DIRECTIVES)) as repo:
        fill(repo)
        measure(repo)


if __name__ == "__main__":
    main()
