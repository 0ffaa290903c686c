"""Turns the globs that clients read into syncd's file patterns, which are as in .gitignore."""

import re
from collections.abc import Iterable
from itertools import islice

from syncd.base.codes import Code
from syncd.core.definitions.scopes import MAX_PATTERN_LENGTH, MAX_PATTERNS
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem

MAX_EXPANSIONS = 256

_INNERMOST_CHOICE = re.compile(r"(?<!\\)\{([^{},]*+,[^{}]*+)\}")


def convert_glob(glob: str, folder: str = "") -> list[str]:
    """Return the patterns, from the top of the repository, for a glob that starts in `folder`."""
    return [_place_in(folder, pattern) for pattern in _expand_braces(glob)]


def has_too_many_patterns(globs: Iterable[str]) -> bool:
    patterns = (pattern for glob in globs for pattern in _expand_braces(glob))
    return bool(list(islice(patterns, MAX_PATTERNS, MAX_PATTERNS + 1)))


def too_many_patterns(pointer: Pointer = ()) -> Problem:
    message = f"this makes more than {MAX_PATTERNS:,} file patterns"
    return Problem(Code.TOO_LARGE, message, "name folders, or use *", pointer)


def match_all_in(folder: str) -> str:
    """Return the pattern for every file under a folder."""
    return f"{_escape(folder)}/**"


def _expand_braces(glob: str) -> list[str]:
    """Spell out `*.{ts,tsx}`. A glob that is too long, or has too many choices, stays whole."""
    if len(glob) > MAX_PATTERN_LENGTH:
        return [glob]
    expanded = []
    waiting = [glob]
    while waiting:
        pattern = waiting.pop()
        choice = _INNERMOST_CHOICE.search(pattern)
        if choice is None:
            expanded.append(pattern)
            continue
        options = choice[1].split(",")
        if len(expanded) + len(waiting) + len(options) > MAX_EXPANSIONS:
            return [glob]
        before = pattern[: choice.start()]
        after = pattern[choice.end() :]
        waiting += [before + option.strip() + after for option in reversed(options)]
    return [pattern for pattern in dict.fromkeys(expanded) if pattern]


def _place_in(folder: str, pattern: str) -> str:
    negation = "!" if pattern.startswith("!") else ""
    pattern = pattern.removeprefix("!")
    if pattern.startswith("./"):
        pattern = pattern[1:]
    if not folder:
        return negation + pattern
    is_anchored = "/" in pattern.rstrip("/")
    inside = pattern.lstrip("/") if is_anchored else f"**/{pattern}"
    return f"{negation}{_escape(folder)}/{inside}"


def _escape(folder: str) -> str:
    return re.sub(r"[][*?\\]|^[!#]", r"\\\g<0>", folder)
