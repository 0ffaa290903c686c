"""Validates only what the staged files can affect. The index of HEAD vouches for the rest.

That is sound only while nothing has an error, at HEAD or in what is staged. In any doubt there is
no answer, and the caller validates everything.
"""

import os
from collections import Counter
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.wording import printable
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Part
from syncd.core.check.read_set import Inputs, find_changed_inputs
from syncd.core.definitions.layout import Layout, Slot
from syncd.core.definitions.source import Source, list_parents
from syncd.repo.checkout import Checkout
from syncd.storage.git.sources import Committed, Overlay
from syncd.storage.index.definitions.parts import Finder, PartQueries, find_dependents

_MOST_FILES = 1_000  # Each takes a few queries, so a whole check is no slower for more.
_CODES_OF_THE_WHOLE = (Code.NOT_READ, Code.UNREADABLE_FILE)


class CheckedPart(NamedTuple):
    catalog: Catalog  # It has all the diagnostics that the whole would.
    unchanged: Counter[str]  # How many definitions it leaves to the index, by kind.


def check_part(checkout: Checkout, staged: Overlay) -> CheckedPart | None:
    """Validate the staged edits and what uses them. None if that would not settle everything."""
    definitions = checkout.cached_definitions()
    # To build the index would take longer than a whole check.
    if not os.path.exists(definitions.database.file):
        return None
    definitions.refresh()
    # What `export` writes depends on every definition.
    if definitions.config is None or definitions.broken or "export" in definitions.config:
        return None

    layout = Layout(definitions.config)
    index = PartQueries(definitions.database)
    with index.reading():
        head = Committed(checkout.store, definitions.commit)
        is_of_head = index.read_commit() == definitions.commit == checkout.store.head().commit
        if not is_of_head or not _vouches_for_all(index, layout):
            return None
        if _changes_other_inputs(staged, layout, definitions.inputs()):
            return None
        edited = _find_edits(head, staged, layout)
        if edited is None:
            return None
        files = _choose_files(index, layout, edited)
        if len(files) > _MOST_FILES:
            return None

        find = Finder(definitions.database, edited).find
        with checkout.memo.in_use(is_whole=False) as memo:
            catalog = Catalog(staged, memo, Part(files, find, staged.node, has_included=True))
        if catalog.found_hash != index.read_found_hash() or _needs_whole_check(catalog):
            return None
        covered = files | {entry.file for entry in catalog.entries}
        return CheckedPart(catalog, index.count_others(covered))


def _vouches_for_all(index: PartQueries, layout: Layout) -> bool:
    """Return whether a part would find again all that is amiss at HEAD."""
    if not all(map(layout.find_library, index.list_left_out())):
        return False
    for file, code in index.list_warnings():
        # A part has only the libraries that it uses.
        if code in _CODES_OF_THE_WHOLE or (layout.libraries and not layout.slot(file)):
            return False
    return True


def _changes_other_inputs(staged: Overlay, layout: Layout, inputs: Inputs) -> bool:
    """Return whether a staged file is one that definitions name, or the configuration."""
    prefixes = [f"{folder}/" for folder in layout.folders()]
    # A skill may be the whole repository, or one of the folders of definitions.
    if "/" in inputs or any(f"{prefix}SKILL.md" in inputs for prefix in prefixes):
        return True
    touched = {
        path + suffix
        for file in staged.paths
        for path in (*list_parents(file), file)
        for suffix in ("", "/")
    }
    seen = {path: inputs[printable(path)] for path in touched if printable(path) in inputs}
    return bool(find_changed_inputs(seen, staged).keys() - prefixes)


def _find_edits(head: Source, staged: Overlay, layout: Layout) -> dict[str, Slot] | None:
    """Return the edited definitions, if all are plain files of directives, helpers and paths."""
    prefixes = tuple(f"{folder}/" for folder in layout.folders())
    edited: dict[str, Slot] = {}
    for file in staged.paths:
        if not file.startswith(prefixes):
            continue
        if any(node and node.kind != "file" for node in (head.node(file), staged.node(file))):
            return None
        slot = layout.slot(file)
        if slot is None:
            continue
        if slot.kind == "suite" or printable(file) != file or len(edited) >= _MOST_FILES:
            return None
        edited[file] = slot
    return edited


def _choose_files(index: PartQueries, layout: Layout, edited: dict[str, Slot]) -> set[str]:
    """Return the edited files with what uses them, and those that any commit may bear on."""
    # Which included file has a name depends on the definitions that have or use that name.
    included_names = [("directive", name) for name in index.list_included_names()]
    edited_names = [(slot.kind, slot.name) for slot in edited.values()]
    files = set(edited) | find_dependents(index.database, edited_names + included_names)
    files.update(index.list_files_naming_others())
    files.update(file for file, _ in index.list_warnings())
    return {file for file in files if not layout.find_library(file)}


def _needs_whole_check(catalog: Catalog) -> bool:
    """An error's hint may suggest any name, and a suite may test any path or skill."""
    return bool(catalog.list_unknown_tested_names()) or any(
        found["severity"] == "error" or found["code"] in _CODES_OF_THE_WHOLE
        for found in catalog.diagnostics()
    )
