"""Checks the patterns of a scope, in `edits` or in a rule's `files`."""

from collections.abc import Iterator

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.core.definitions.documents import Document, select, select_text
from syncd.core.definitions.instructions.globs import too_many_patterns
from syncd.core.definitions.patterns import check_file_pattern
from syncd.core.definitions.scopes import MAX_PATTERNS, Scope
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Problem


def check_scopes(document: Document, route: str) -> Iterator[Problem]:
    """Check each list of patterns along a route."""
    for pointer, items in select(document, route):
        if isinstance(items, list) and len(items) > MAX_PATTERNS:
            yield too_many_patterns(pointer)
            continue
        for inner, pattern in select(items, "*", pointer):
            if isinstance(pattern, str) and pattern:
                yield from _check_pattern(pattern, inner)
        if isinstance(items, list) and items and all(map(_only_excludes, items)):
            message = "these patterns only leave files out, so they match none"
            hint = 'put "*" first, for all the other files'
            yield Problem(Code.LIKELY_MISTAKE, message, hint, pointer, severity="warning")


def _only_excludes(item: object) -> bool:
    return item.startswith("!") if isinstance(item, str) else bool(select_text(item, "except"))


def _check_pattern(written: str, pointer: KeyPath) -> list[Problem]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    (pattern,) = Scope([written]).list_anchored()
    # `except` takes the ! away, or adds one.
    bare = pattern.removeprefix("!")
    problems = [*check_file_pattern(pattern, pointer)] or [*check_file_pattern(bare, pointer)]
    if problems:
        return problems
    has_dots = not {".", ".."}.isdisjoint(bare.split("/"))
    if has_dots or not GitIgnoreSpecPattern(bare).include:
        message = f"`{clipped(written, 60)}` can match no file"
        hint = 'name files from the top of the repository, as in .gitignore; "*" is all of them'
        return [Problem(Code.SCHEMA, message, hint, pointer)]
    return []
