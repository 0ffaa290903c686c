"""Plans a rename, and validates the definitions as they would be after it."""

import os
from collections import Counter

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Diagnostic
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Memo
from syncd.core.check.new_diagnostics import find_new_diagnostics
from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.source import Source, resolve
from syncd.core.definitions.state import is_project_key
from syncd.core.symbols.model import Symbol
from syncd.core.symbols.rename import RenamePlan, plan_rename
from syncd.core.symbols.rewrite import apply_edits
from syncd.core.symbols.table import SymbolTable
from syncd.repo.checkout import Checkout
from syncd.repo.editing.refusals import (
    refuse_taken_file,
    require_not_ignored,
)
from syncd.repo.editing.transaction import describe_diagnostic
from syncd.repo.library_files import require_own_file
from syncd.storage.git.sources import with_files


def plan_sound_rename(
    checkout: Checkout,
    source: Source,
    catalog: Catalog,
    table: SymbolTable,
    symbol: Symbol,
    new_name: str,
    memo: Memo,
) -> RenamePlan:
    """Return a plan that breaks nothing, or refuse."""
    plan = plan_rename(catalog, table, symbol, new_name)
    contents = _list_new_contents(source, catalog, table, plan)
    for file in (*plan.new_files, *plan.moves.values()):
        if source.node(file) or os.path.lexists(os.path.join(checkout.location.top, file)):
            raise refuse_taken_file(file)
        require_not_ignored(checkout.location, catalog.layout, file)
    renamed = Catalog(with_files(checkout.store, source, contents), memo)
    _require_no_new_faults(catalog, renamed)
    return plan


def list_notes(catalog: Catalog, symbol: Symbol, new_name: str) -> list[str]:
    """Say what keeps the old name, as it lies outside the definitions."""
    notes = []
    entry = catalog.names[symbol.kind][symbol.name] if symbol.kind in KINDS else None
    if entry and entry.is_included:
        notes.append(f"{entry.file} stays where clients look for it, and new YAML names it")
    if entry and not entry.left_out and "trigger" in catalog.document(entry):
        notes.append(f"if {symbol.name} is active, commit and then activate {new_name}")
    if symbol.kind == "suite":
        notes.append(f"the results so far stay in the logbook under {symbol.name}")
    if symbol.kind == "contract" or (entry and entry.kind == "path"):
        notes.append(f"what is recorded or under way keeps the name {symbol.name}")
    if symbol.kind == "key" and is_project_key(symbol.name):
        notes.append(f"a project that has {symbol.name} keeps it, so set {new_name} there")
    if "export" in catalog.config:
        notes.append("export again, so that the files for clients follow")
    return notes


def _list_new_contents(
    source: Source, catalog: Catalog, table: SymbolTable, plan: RenamePlan
) -> dict[str, bytes | None]:
    """Return what each file that the plan changes would hold. None is a file that moves away."""
    contents: dict[str, bytes | None] = {
        file: text.encode() for file, text in plan.new_files.items()
    }
    for file, edits in plan.edits.items():
        target, _ = resolve(source, file)
        require_own_file(catalog.layout, target)
        contents[target] = apply_edits(table.files[file].text, edits).encode()
    for former, file in plan.moves.items():
        contents[file] = contents.get(former) or table.files[former].text.encode()
        contents[former] = None
    return contents


def _require_no_new_faults(before: Catalog, after: Catalog) -> None:
    """Refuse new faults. They are counted by code, as a rename changes an old one's words."""
    old = _list_faults(before)
    new = _list_faults(after)
    more = Counter(fault["code"] for fault in new) - Counter(fault["code"] for fault in old)
    brought = [fault for fault in find_new_diagnostics(new, old) if fault["code"] in more]
    if brought:
        message = f"nothing was renamed, as that would bring {describe_diagnostic(brought[0])}"
        raise Refusal(Code.INVALID_EDIT, message, brought[0]["hint"], diagnostics=brought)


def _list_faults(catalog: Catalog) -> list[Diagnostic]:
    return [
        diagnostic
        for diagnostic in catalog.diagnostics()
        if diagnostic["severity"] == "error" or diagnostic["code"] == Code.UNKNOWN_REFERENCE
    ]
