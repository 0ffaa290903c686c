"""The manual's pages, and the fenced blocks in them."""

import re
from typing import NamedTuple

from tests.repos import PROJECT

PAGES = [
    PROJECT / "README.md",
    PROJECT / "CONTRIBUTING.md",
    *sorted((PROJECT / "docs").rglob("*.md")),
]

_FENCE = re.compile(
    r"^(?P<mark><!-- not run -->\n)?```(?P<language>\w*)\n(?P<body>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)


class Block(NamedTuple):
    line: int
    language: str
    body: str
    is_run: bool


def find_blocks(text):
    for found in _FENCE.finditer(text):
        line = text.count("\n", 0, found.start("body")) + 1
        yield Block(line, found["language"], found["body"], is_run=not found["mark"])


def prose(text):
    return _FENCE.sub("", text)


def read(name):
    return (PROJECT / name).read_text("utf-8")


def name_of(page):
    return page.relative_to(PROJECT).as_posix()


def table(headings, rows):
    lines = [
        [cell.replace("|", r"\|") for cell in row]
        for row in (headings, ["---"] * len(headings), *rows)
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
