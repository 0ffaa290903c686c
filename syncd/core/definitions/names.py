"""Checks the names that parts of one file give each other, such as the ids of steps."""

from collections.abc import Iterator

from syncd.base.codes import Code
from syncd.base.wording import some
from syncd.core.definitions.documents import Names
from syncd.core.formats.problems import MAX_PROBLEMS, MAX_SUGGESTIONS, Problem

_MAX_CANDIDATES = 500  # Looking for a near name is slow.


def check_unique(names: Names, noun: str, hint: str) -> Iterator[Problem]:
    seen = set()
    for pointer, name in names:
        if name in seen:
            yield Problem(Code.DUPLICATE_NAME, f"there is already a {noun} `{name}`", hint, pointer)
        seen.add(name)


def check_known(uses: Names, known: list[str], noun: str) -> Iterator[Problem]:
    known_set = set(known)
    unknown = [(pointer, name) for pointer, name in uses if name not in known_set]
    for index, (pointer, name) in enumerate(unknown[:MAX_PROBLEMS]):
        hint = f"use one of: {some(known)}" if known else f"add that {noun} to this file"
        message = f"there is no {noun} `{name}` in this file"
        problem = Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer)
        if index < MAX_SUGGESTIONS:
            problem = problem.suggest(name, known[:_MAX_CANDIDATES])
        yield problem
