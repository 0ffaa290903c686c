"""What changed in the files that steps may change."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from syncd.base.wording import one_line
from syncd.core.definitions.documents import Document
from syncd.core.definitions.scopes import Scope
from syncd.core.diff.differences import Difference
from syncd.core.diff.file_search import find_file

_MAX_SCOPE_LENGTH = 160


class Widening(NamedTuple):
    """How a step may change a file which it could not. With no field set, that is only possible."""

    new_scope: str | None = None  # That of a step which is new.
    is_unlimited: bool = False
    example: str | None = None

    def describe(self) -> str:
        if self.new_scope is not None:
            return f"is new, and may change {self.new_scope}"
        if self.is_unlimited:
            return "may now change any file"
        if self.example:
            return f"may now change more files, such as {self.example}"
        return "has another scope, which may allow more files"


def diff_edits(old: Document, new: Document, prefix: str = "") -> Iterator[Difference]:
    """Compare `edits` as written. Whether that widens a step shows only in its whole path."""
    before = _spell_edits(old)
    after = _spell_edits(new)
    if _group_patterns(before) == _group_patterns(after):
        return
    if after is None:
        yield Difference(f"{prefix}edits is removed; it was {show_scope(Scope(before))}")
    elif before is None:
        yield Difference(f"{prefix}edits is now {show_scope(Scope(after))}")
    else:
        yield Difference(f"{prefix}edits {_describe_new_patterns(before, after)}")


def find_wider_scopes(old: Mapping[str, Scope], new: Mapping[str, Scope]) -> dict[str, Widening]:
    """Find the steps that may change a file which they could not."""
    had_scopes = any(scope.patterns is not None for scope in old.values())
    widenings = {}
    for step, scope in new.items():
        if step not in old:
            if had_scopes and find_file(scope, []):
                widenings[step] = Widening(new_scope=show_scope(scope))
            continue
        finding = find_file(scope, [old[step]])
        if finding and scope.patterns is None:
            widenings[step] = Widening(is_unlimited=True)
        elif finding:
            widenings[step] = Widening(example=finding.file)
    return widenings


def show_scope(scope: Scope) -> str:
    return one_line(str(scope), _MAX_SCOPE_LENGTH)


def _describe_new_patterns(before: list[str], after: list[str]) -> str:
    gained = [pattern for pattern in after if pattern not in before]
    lost = [pattern for pattern in before if pattern not in after]
    changes = [
        f"{verb} {show_scope(Scope(patterns))}"
        for verb, patterns in (("gains", gained), ("loses", lost))
        if patterns
    ]
    return " and ".join(changes) or "is in another order"


def _spell_edits(owner: Document) -> list[str] | None:
    return [_spell_item(item) for item in owner["edits"]] if "edits" in owner else None


def _spell_item(item: str | Document) -> str:
    if isinstance(item, str):
        return item
    ((key, directive),) = item.items()
    return f"{{{key}: {directive}}}"


def _group_patterns(patterns: list[str] | None) -> list[set[str]] | None:
    """Group the neighbours whose order means nothing: those that all allow, or all exclude."""
    if patterns is None:
        return None

    def classify(pattern: str) -> str | bool:
        return pattern if pattern.startswith("{") else pattern.startswith("!")

    return [set(group) for _, group in groupby(patterns, classify)]
