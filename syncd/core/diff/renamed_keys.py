"""Finds the state keys that were renamed: each gone everywhere, with a new one in its place."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.calls import restore_written
from syncd.core.definitions.state import is_project_key
from syncd.core.symbols.model import Use
from syncd.core.symbols.uses import list_uses


class KeyMatcher:
    def __init__(self, old: Catalog, new: Catalog) -> None:
        self._old = old
        self._new = new

    def match(self, entry: Entry, before: Document, after: Document) -> Iterator[tuple[str, str]]:
        """Yield each old key and its new name, as two versions of one definition show them."""
        old_uses = _list_key_uses(entry, before)
        new_uses = _list_key_uses(entry, after)
        shared = {use.symbol for use in old_uses} & {use.symbol for use in new_uses}
        # Other text in ${...} may be a shell's, so a placeholder alone shows no key.
        gone = [use for use in old_uses if use.symbol not in shared and not use.is_placeholder]
        fresh = [use for use in new_uses if use.symbol not in shared]
        for old in gone:
            for new in fresh:
                is_alike = _describe_place(old, before) == _describe_place(new, after)
                if is_alike and self._is_replaced(old.symbol.name, new.symbol.name):
                    yield old.symbol.name, new.symbol.name

    def _is_replaced(self, old: str, new: str) -> bool:
        if is_project_key(old) != is_project_key(new):
            return False  # One outlasts its walk, and the other does not.
        return old not in self._new_keys and new not in self._old_keys

    @cached_property
    def _old_keys(self) -> set[str]:
        return _list_all_keys(self._old)

    @cached_property
    def _new_keys(self) -> set[str]:
        return _list_all_keys(self._new)


def _list_all_keys(catalog: Catalog) -> set[str]:
    return {
        use.symbol.name
        for entry in catalog.entries
        if not entry.left_out
        for use in _list_key_uses(entry, restore_written(catalog.document(entry)))
    }


def _list_key_uses(entry: Entry, document: Document) -> list[Use]:
    uses = list_uses(entry.kind, entry.name, document)
    return [use for use in uses if use.symbol.kind == "key" and not use.symbol.owner]


def _describe_place(use: Use, document: Document) -> object:
    """Return where a key stands and what is said of it there, without its name."""
    value: Any = document
    for part in use.pointer:
        value = value[part]
    if use.on_key:
        return use.pointer[:-1], value
    return use.pointer, value.replace(use.symbol.name, "")
