"""Which files the `include` setting names."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from syncd.core.definitions.instructions.generated import COPIES_FILE
from syncd.core.definitions.instructions.globs import convert_glob
from syncd.core.definitions.litter import is_litter
from syncd.core.definitions.scopes import Scope

_MARKDOWN = (".md", ".mdc", ".mdx", ".markdown")
_OTHER_ENDINGS = (".toml", ".cursorrules")
_SCORECARD = re.compile(r"(?:^|/)evals/.*\.results\.md\Z")
_WILDCARD = re.compile(r"[*?[\\]")


class Inclusion:
    """Patterns as in .gitignore, of which the last that matches decides."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = list(patterns)
        self._expanded = [each for pattern in self.patterns for each in convert_glob(pattern)]
        self._scope = Scope(self._expanded)

    def includes(self, file: str) -> bool:
        """Return whether a file holds instructions, and the patterns name it."""
        if not _can_hold_instructions(file):
            return False
        return self._scope.allows(file) and not is_litter(file) and not _SCORECARD.search(file)

    def concerns(self, path: str, *, is_file: bool) -> bool:
        """Return whether it matters that there is a file at `path`, or else a link or submodule."""
        if is_file:
            return path.endswith(COPIES_FILE) or self.includes(path)
        return self._ways_in.allows(path)

    def may_include_under(self, folder: str) -> bool:
        """Return whether a file at any depth under `folder` could be included."""
        prefix = folder + "/"
        starts = self._root_prefixes
        return prefix.startswith(starts) or any(start.startswith(prefix) for start in starts)

    @cached_property
    def roots(self) -> list[str]:
        """The folders and files that all matches lie in. An empty name is the whole repository."""
        return sorted({_find_root(parts) for parts in self._split_patterns()})

    @cached_property
    def _root_prefixes(self) -> tuple[str, ...]:
        return tuple(root + "/" if root else "" for root in self.roots)

    @cached_property
    def _ways_in(self) -> Scope:
        """What the patterns name, and the folders that they name on the way there."""
        folders = [
            "/" + "/".join(parts[:length])
            for parts in self._split_patterns()
            for length in range(1, len(parts))
            if parts[length - 1] != "**"
        ]
        return Scope([*folders, *self._expanded])

    def _split_patterns(self) -> Iterator[list[str]]:
        """Yield the parts, from the top of the repository, of each pattern that adds files."""
        for pattern in self._expanded:
            if pattern.startswith("!"):
                continue
            parts = pattern.strip().strip("/").split("/")
            is_anchored = pattern.startswith("/") or len(parts) > 1
            yield parts if is_anchored else ["**", *parts]


def _can_hold_instructions(file: str) -> bool:
    if file.endswith(_OTHER_ENDINGS):
        # Every query imports this module, and few need the table.
        from syncd.core.definitions.instructions.kinds import find_kind

        return find_kind(file) is not None
    return file.lower().endswith(_MARKDOWN)


def _find_root(parts: list[str]) -> str:
    literal = []
    for part in parts:
        if _WILDCARD.search(part) or part in ("", ".", ".."):
            break
        literal.append(part)
    return "/".join(literal)
