"""Finds where a Markdown text names other files, so that each place can be rewritten."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from syncd.core.definitions.instructions.imports import IMPORT_RULES
from syncd.core.definitions.instructions.mentions import list_imports
from syncd.core.definitions.source import join_path
from syncd.core.export.tree import AuthoredFiles

# It takes more for a link than `check` does, since only one that leads to a file is changed.
_CODE_OR_LINK = re.compile(
    r"""
    ^[ \t>]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`)
    | (?:\]\(|^[ ]{0,3}\[[^]^\n]+\]:)[ \t]*
      (?: <(?P<bracketed>[^<>\n]+)> | (?P<bare>(?>(?:[^\s()]|\([^\s()]*\))+)) )
    | \b(?:src|href)="(?P<attribute>[^"\n]+)"
    """,
    re.VERBOSE | re.MULTILINE,
)
_LINK_FORMS = ("bracketed", "bare", "attribute")
_LINK_SIGNS = ("](", "]:", "src=", "href=")
TEXTS_REMEMBERED = 1024  # A text is rewritten once for each place that it goes to.


class Target(NamedTuple):
    start: int  # After any `@`.
    end: int
    path: str
    followers: frozenset[str] = frozenset()  # The clients that take it for an import as written.


@lru_cache(TEXTS_REMEMBERED)
def find_links(text: str) -> tuple[Target, ...]:
    if not any(sign in text for sign in _LINK_SIGNS):
        return ()
    return tuple(
        Target(*match.span(form), match[form])
        for match in _CODE_OR_LINK.finditer(text)
        for form in _LINK_FORMS
        if match[form]
    )


@lru_cache(TEXTS_REMEMBERED)
def find_imports(text: str) -> tuple[Target, ...]:
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    targets = []
    for mention in list_imports(text, first_line=0):
        line, column, end_column = mention.place
        start = line_starts[line]
        followers = frozenset(
            client for client, rules in IMPORT_RULES.items() if rules.accepts(mention)
        )
        targets.append(Target(start + column, start + end_column - 1, mention.path, followers))
    return tuple(targets)


def locate_target(tree: AuthoredFiles, file: str, target: str) -> str | None:
    """Return the path of what a file names: from its own folder, or else from the top."""
    if target.startswith(("/", "~")):
        return None
    for folder in (posixpath.dirname(file), ""):
        path = join_path(folder, target)
        real = tree.resolve(path)
        if real is not None and (not real or tree.has(real) or tree.has_folder(real)):
            return path
    return None


def list_imported_files(tree: AuthoredFiles, file: str, client: str) -> Iterator[str]:
    """Yield the real path of each import, also of one that the export has yet to write."""
    for target in find_imports(tree.read(file) or ""):
        real = tree.resolve(join_path(posixpath.dirname(file), target.path))
        if real and client in target.followers:
            yield real
