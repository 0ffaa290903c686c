"""Walks and forms for the tests of their pages."""

import html
import re

from tests.chains.building import MANUAL

MARKUP = "<img src=x onerror=alert(1)>"


def start(repo, steps, directives=None, project="shop"):
    """Start a walk of the path `p`, and return the address of its page."""
    files = {"directives/d.yaml": "description: D\n", "paths/p.yaml": {"steps": steps}}
    for name, keys in (directives or {}).items():
        files[f"directives/{name}.yaml"] = {"description": name, **keys}
    repo.commit(files)
    repo.syncd("start", "p", "--project", project)
    return "/walks/" + repo.column("SELECT max(id) FROM walks")[0]


def finish(repo, step, *flags, code=0):
    return repo.syncd("done", step, "--project", "shop", *flags, code=code)


def hand_in(repo, files=None, *flags):
    """Start a walk of two steps that each need a verdict, and hand the first in."""
    steps = [{"id": name, "directive": "d", "acceptance_criteria": [MANUAL]} for name in "ab"]
    page = start(repo, steps)
    repo.write(files or {"terms.md": "Thirty days\n"})
    finish(repo, "a", *flags)
    return page


def read_place(repo):
    position = repo.syncd("state", "--project", "shop")
    return position["status"], position["step"]


def read_after(page):
    return re.search(r'name="after" value="(\w+)"', page)[1]


def find_link(page, start):
    return html.unescape(re.search(rf'href="({re.escape(start)}[^"]*)"', page)[1])


def read_text(page):
    return " ".join(html.unescape(re.sub(r"<time.*?</time>|<[^>]+>", " ", page)).split())
