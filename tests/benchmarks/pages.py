"""Every page of `syncd ui`, with 10,000 directives and 100,000 records.

`python -m tests.benchmarks.pages FOLDER` measures a repository that is there already.
"""

import json
import sys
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
# What a form leads to, the end of a long list, and the path that has all the walks.
UNLINKED = ("/library?q=review+test&", "/walks?page=999&", f"/paths/{path_name(0)}?")


def fill(repo):
    add_records(repo, RECORDS)
    add_activity(repo, cases=CASES, iterations=ITERATIONS)


def measure(repo):
    repo.syncd("status")  # Building the indexes has its own figures.
    with repo.spawn("ui", "--port", 0, "--json", stderr=None) as server:
        try:
            url = urlsplit(json.loads(server.stdout.readline())["url"])
            with httpx.Client(trust_env=False, timeout=120) as client:
                links = [link + url.query for link in (*list_first_links(repo), *UNLINKED)]
                print_times(client, f"http://{url.netloc}", links, server)
        finally:
            server.terminate()


def print_times(client, origin, first_links, server):
    """Print a line for each page. The server's CPU time holds even if the machine is busy."""
    client.get(origin)  # This waits for the server to start.
    unreached = set(list_patterns())
    print("View", "First, ms", "Again, ms", "CPU first, ms", "CPU again, ms", sep="\t")
    cpu_before = read_cpu_seconds(server)
    for link, first in crawl(client, origin, first_links, most_of_a_view=1):
        assert first.status_code == 200, (link, first.text)
        unreached.discard(find_pattern(link))
        cpu_between = read_cpu_seconds(server)
        again = client.get(first.url)
        cpu_after = read_cpu_seconds(server)
        seconds = [first.elapsed.total_seconds(), again.elapsed.total_seconds()]
        seconds += [cpu_between - cpu_before, cpu_after - cpu_between]
        print(name_view(link), *(round(taken * 1000) for taken in seconds), sep="\t", flush=True)
        cpu_before = cpu_after
    assert not unreached, f"no link leads to {unreached}"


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
