"""Every page of `syncd ui`, with 10,000 directives and 100,000 records.

`python -m tests.benchmarks.pages FOLDER` measures a repository that is there already.
"""

import json
import sys
from collections import defaultdict
from urllib.parse import urlsplit

import httpx

from tests.benchmarks.history import add_records
from tests.benchmarks.library import library, path_name, scratch_repo
from tests.benchmarks.timing import median_seconds
from tests.repos import Repo
from tests.web.activity import (
    FIRST_LINKS,
    add_activity,
    crawl,
    find_pattern,
    list_patterns,
    name_view,
)

DIRECTIVES, RECORDS = 10_000, 100_000
CASES, ITERATIONS = 40, 10
ROUNDS = 5
# What a form leads to, the end of a long list, and the path that has all the walks.
UNLINKED = (*FIRST_LINKS, "/library?q=review+test&", "/walks?page=999&", f"/paths/{path_name(0)}?")


def fill(repo):
    add_records(repo, RECORDS)
    add_activity(repo, cases=CASES, iterations=ITERATIONS)


def measure(repo):
    repo.syncd("status")  # Building the indexes has its own figures.
    with repo.spawn("ui", "--port", 0, "--json", stderr=None) as server:
        try:
            url = urlsplit(json.loads(server.stdout.readline())["url"])
            with httpx.Client(trust_env=False, timeout=120) as client:
                print_times(client, f"http://{url.netloc}", [link + url.query for link in UNLINKED])
        finally:
            server.terminate()


def print_times(client, origin, first_links):
    client.get(origin)  # This waits for the server to start.
    first_times, later_times = defaultdict(list), defaultdict(list)
    unreached = set(list_patterns())
    for link, response in crawl(client, origin, first_links, most_of_a_view=3):
        assert response.status_code == 200, (link, response.text)
        unreached.discard(find_pattern(link))
        first_times[name_view(link)].append(response.elapsed.total_seconds())
        seconds = median_seconds(lambda url=response.url: client.get(url), ROUNDS)
        later_times[name_view(link)].append(seconds)

    print("View\tFirst, ms\tAgain, ms")
    for view in sorted(first_times):
        print(f"{view}\t{max(first_times[view]) * 1000:.0f}\t{max(later_times[view]) * 1000:.0f}")
    assert not unreached, f"no link leads to {unreached}"


def main():
    if sys.argv[1:]:
        measure(Repo(sys.argv[1]))
        return
    with scratch_repo(library(DIRECTIVES)) as repo:
        fill(repo)
        measure(repo)


if __name__ == "__main__":
    main()
