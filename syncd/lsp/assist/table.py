"""The table of symbols, kept up with typing without a check of every definition."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.symbols.table import SymbolTable
from syncd.lsp.disk import DiskState
from syncd.lsp.navigation.table import load_table
from syncd.lsp.workspace import Workspace


class _Loaded(NamedTuple):
    table: SymbolTable
    disk: DiskState
    open_files: set[str]


_LOADED: WeakKeyDictionary[Workspace, _Loaded] = WeakKeyDictionary()


def load_typed_table(workspace: Workspace) -> SymbolTable:
    """Return the symbols. While the same files have them, only those that changed are read."""
    last = _LOADED.get(workspace)
    table = _update_table(workspace, last) if last else None
    table = table or load_table(workspace)
    _LOADED[workspace] = _Loaded(table, workspace.disk_state, set(workspace.versions))
    return table


def _update_table(workspace: Workspace, last: _Loaded) -> SymbolTable | None:
    """Return None if only a check of every definition can tell which files have symbols."""
    disk = workspace.disk_state
    if disk.head != last.disk.head:
        return None
    saved = {file for file, _ in disk.uncommitted.items() ^ last.disk.uncommitted.items()}
    if any(_may_bring_files(workspace, file) for file in saved):
        return None
    for file in saved | (last.open_files ^ workspace.versions.keys()):
        is_there = workspace.source.node(file) is not None
        if workspace.layout.slot(file) and is_there != (file in last.table.files):
            return None
    changed = {*saved, *last.open_files, *workspace.versions} & last.table.files.keys()
    return last.table.replace_texts({file: workspace.read_text(file).text for file in changed})


def _may_bring_files(workspace: Workspace, file: str) -> bool:
    slot = workspace.layout.slot(file)
    if slot:
        return slot.kind == "suite"  # It names its files of cases.
    return file == CONFIG_FILE or bool(workspace.layout.find_library(file))
