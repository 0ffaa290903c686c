"""Scopes: the files that a step may change, or that a rule of `require` is about."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from syncd.base.wording import some
from syncd.core.definitions.documents import Document

MAX_WILDCARDS = 6
MAX_PATTERN_LENGTH = 1_024
MAX_PATTERNS = 2_000  # In one list. Each is compiled whenever the list is used.

Translation = list[tuple[str, bool]]  # Each regular expression, and whether it allows its files.

# No pattern of a user's names this, so only one that matches everything does.
_ANY_FILE = "\x01"


class Scope:
    """Patterns as in .gitignore, of which the last that matches decides. None allows all files."""

    def __init__(self, patterns: Iterable[str] | None) -> None:
        self.patterns = None if patterns is None else list(patterns)

    def __str__(self) -> str:
        if self.patterns is None:
            return "any file"
        excluded = [pattern[1:] for pattern in self.patterns if pattern.startswith("!")]
        if excluded and self.patterns[0] == "*" and len(excluded) == len(self.patterns) - 1:
            return f"any file outside {some(excluded, 3)}"
        return ", ".join(self.patterns) or "no file"

    def allows(self, file: str) -> bool:
        if self.patterns is None:
            return True
        return bool(self.patterns) and self._matches(file)

    def names(self, file: str) -> bool:
        """Return whether a file is allowed on purpose, and not as one of all."""
        return self.allows(file) and self._without_catch_alls.allows(file)

    @cached_property
    def _without_catch_alls(self) -> "Scope":
        patterns = self.patterns or ()
        return Scope(pattern for pattern in patterns if not Scope([pattern]).allows(_ANY_FILE))

    def list_anchored(self) -> list[str]:
        """List the patterns as they are matched."""
        return ["*"] if self.patterns is None else list(map(_anchor, self.patterns))

    def translate(self) -> Translation:
        """Return the patterns as regular expressions, for `is_allowed_by`."""
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        pairs = map(GitIgnoreSpecPattern.pattern_to_regex, self.list_anchored())
        return [(regex, bool(allows)) for regex, allows in pairs if regex]

    @cached_property
    def _matches(self) -> Callable[[str], bool]:
        from pathspec import PathSpec
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        # Unlike in git, `!tests/` takes a folder's files out of `*`, as anyone would expect.
        return PathSpec.from_lines(GitIgnoreSpecPattern, self.list_anchored()).match_file


def is_allowed_by(translation: Translation, file: str) -> bool:
    """Do as `Scope.allows`, without loading pathspec, which would take a quarter of the guard."""
    decisions = (allows for regex, allows in reversed(translation) if re.search(regex, file))
    return next(decisions, False)


def has_too_many_wildcards(pattern: str) -> bool:
    # Matching backtracks, so each wildcard multiplies the time by the length of the name.
    return len(re.findall(r"\*+", pattern)) > MAX_WILDCARDS


def can_be_matched(pattern: str) -> bool:
    """Return whether a pattern that nothing has checked is safe to put in a scope."""
    if len(pattern) > MAX_PATTERN_LENGTH or has_too_many_wildcards(pattern):
        return False
    try:
        Scope([pattern]).allows(_ANY_FILE)
    except (ValueError, re.error):
        return False
    return True


def build_scope(step: Document, directives: Mapping[str, Document]) -> Scope:
    """Build a step's scope from its own `edits`, or else from its directive's."""
    if "edits" not in step:
        return Scope(directives[step["directive"]].get("edits"))
    patterns: list[str] = []
    for item in step["edits"]:
        if isinstance(item, str):
            patterns.append(item)
        elif "like" in item:
            patterns += directives[item["like"]].get("edits", ["*"])
        else:
            patterns += map(_negate, directives[item["except"]].get("edits", ["*"]))
    return Scope(patterns)


def list_scope_directives(step: Document) -> list[str]:
    """List the directives whose patterns a step's `edits` borrows."""
    borrowed = [item for item in step.get("edits", ()) if isinstance(item, dict)]
    return [name for item in borrowed for name in item.values()]


def _negate(pattern: str) -> str:
    return pattern[1:] if pattern.startswith("!") else f"!{pattern}"


def _anchor(pattern: str) -> str:
    """Read a leading ./ as the top of the repository."""
    if pattern.startswith(("./", "!./")):
        return pattern.replace("./", "/", 1)
    return pattern
