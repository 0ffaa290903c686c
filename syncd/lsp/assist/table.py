"""The table of symbols, kept up with typing without a check of every definition."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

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
    """Return the symbols. Between saves, only the open files are read again."""
    open_files = set(workspace.versions)
    last = _LOADED.get(workspace)
    if last is None or last.disk is not workspace.disk_state or last.open_files != open_files:
        table = load_table(workspace)
    else:
        files = dict(last.table.files)
        for path in open_files & files.keys():
            files[path] = files[path]._replace(text=workspace.read_text(path).text)
        table = SymbolTable(files.values())
        table.reuse(last.table)
    _LOADED[workspace] = _Loaded(table, workspace.disk_state, open_files)
    return table
