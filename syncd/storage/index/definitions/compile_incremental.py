"""Compiles a small commit by validating only what it touches.

So its cost does not grow with the number of definitions. That is sound only while none has an
error, before the commit or after it. In any doubt, all of them are validated.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Part
from syncd.core.check.read_set import Inputs, find_changed_inputs
from syncd.core.definitions.layout import Layout, Slot
from syncd.storage.git.sources import Committed, Difference
from syncd.storage.git.store import Store
from syncd.storage.index.database import AMONG, Database
from syncd.storage.index.definitions.compile import store_diagnostics, store_entries
from syncd.storage.index.definitions.parts import Finder, find_dependents
from syncd.storage.index.parse_cache import ParseCache

_TOO_MANY_FILES = 200

_Diagnostic = Mapping[str, Any]


def compile_changes(database: Database, store: Store, cache: ParseCache, commit: str) -> bool:
    """Bring the index up to `commit`. False if it is untouched, and all must be compiled."""
    (meta,) = database.rows("SELECT commit_id, config, broken, inputs FROM _meta")
    if not meta["config"] or json.loads(meta["broken"]) or not store.has(meta["commit_id"]):
        return False
    # These diagnostics are about the definitions as a whole.
    if database.value("SELECT 1 FROM diagnostics WHERE code = ?", Code.NOT_READ):
        return False

    # An included file that cannot be read leaves out what uses it, with no error.
    # What a library lacks does not depend on this repository's definitions.
    layout = Layout(json.loads(meta["config"]))
    left_out = database.rows("SELECT file FROM _left_out WHERE kind != 'directive'")
    if not all(layout.find_library(row["file"]) for row in left_out):
        return False

    source = Committed(store, commit)
    inputs = json.loads(meta["inputs"])
    edited = _find_edits(Committed(store, meta["commit_id"]), source, layout, inputs)
    if not edited or any(_refers_to_files(database, file) for file in edited):
        return False

    if layout.inclusion and _affects_included_names(database, edited):
        return False

    names = [(slot.kind, slot.name) for slot in edited.values()]
    files = set(edited) | find_dependents(database, names)
    with cache.in_use(is_whole=False):
        catalog = Catalog(source, cache, Part(files, Finder(database, edited).find, source.node))
    diagnostics = catalog.diagnostics()
    if not catalog.entries or any(map(_needs_full_check, diagnostics)):
        return False
    if layout.inclusion and _may_replace_included(catalog):
        return False

    _store_part(database, catalog, files, diagnostics)
    inputs |= find_changed_inputs(inputs, source) | catalog.inputs
    database.run(
        "UPDATE _meta SET commit_id = ?, inputs = ?", commit, json.dumps(inputs, sort_keys=True)
    )
    return True


def _find_edits(
    before: Committed, after: Committed, layout: Layout, inputs: Inputs
) -> dict[str, Slot] | None:
    """Return the edited files, if all are plain files of directives, helpers and paths."""
    prefixes = [f"{folder}/" for folder in layout.folders()]
    if find_changed_inputs(inputs, after).keys() - prefixes or not all(map(str.isascii, inputs)):
        return None
    if any(f"{prefix}SKILL.md" in inputs for prefix in prefixes):
        return None  # Every file there counts toward that skill.

    edited = {}
    for folder in layout.folders():
        for difference in after.find_differences(before, folder):
            slot = layout.slot(difference.path)
            if not slot or slot.kind == "suite" or not _is_plain_file(difference):
                return None
            edited[difference.path] = slot
            if len(edited) >= _TOO_MANY_FILES:
                return None
    return edited


def _is_plain_file(difference: Difference) -> bool:
    nodes = (difference.before, difference.after)
    return difference.path.isascii() and all(node.kind == "file" for node in nodes if node)


def _refers_to_files(database: Database, file: str) -> bool:
    """Return whether a definition names other files. One that it drops would stay an input."""
    sql = "SELECT 1 FROM _references WHERE file = ? AND +kind IN ('file', 'skill', 'input')"
    return bool(database.value(sql, file))


def _affects_included_names(database: Database, edited: Mapping[str, Slot]) -> bool:
    """Return whether an edited file has, or referred to, a name that an included file could have.

    One that refers to such a name only now is caught later, as a part has no included directive.
    """
    has_name = "SELECT 1 FROM _included_names WHERE name = ?"
    refers = """
        SELECT 1 FROM _references r JOIN _included_names USING (name)
        WHERE r.file = ? AND +r.kind = 'directive'"""
    return any(
        database.value(has_name, slot.name) or database.value(refers, file)
        for file, slot in edited.items()
    )


def _may_replace_included(catalog: Catalog) -> bool:
    """Return whether a directive links a file, which may be an included one."""
    return any(entry.attachment for entry in catalog.own_entries if entry.kind == "directive")


def _needs_full_check(diagnostic: _Diagnostic) -> bool:
    return bool(diagnostic["severity"] == "error" or diagnostic["code"] == Code.NOT_READ)


def _store_part(
    database: Database, catalog: Catalog, files: Iterable[str], diagnostics: Sequence[_Diagnostic]
) -> None:
    """Replace the definitions and diagnostics of the files that `catalog` covers."""
    covered = set(files)
    covered.update(entry.file for entry in catalog.entries)
    covered.update(diagnostic["file"] for diagnostic in diagnostics)

    sql = f"SELECT id, file, key FROM _definitions WHERE file {AMONG}"
    store_entries(database, catalog, database.rows(sql, json.dumps(list(covered))))

    stored = database.rows("SELECT * FROM diagnostics ORDER BY id")
    kept = [dict(row) for row in stored if row["file"] not in covered]
    store_diagnostics(database, sorted([*kept, *diagnostics], key=lambda row: row["file"]))
