"""Keeps a workspace's table of symbols, and reads again only the files that have changed."""

from weakref import WeakKeyDictionary

from lsprotocol import types

from syncd.core.check.catalog import Catalog
from syncd.core.definitions.source import Node
from syncd.core.symbols.collect import collect_table
from syncd.core.symbols.model import Occurrence, SymbolFile
from syncd.core.symbols.table import SymbolTable
from syncd.lsp.feature import Request
from syncd.lsp.workspace import Workspace


class _Cache:
    def __init__(self) -> None:
        self.catalog: Catalog | None = None
        self.table = SymbolTable([])
        self.nodes: dict[str, Node | None] = {}  # What each file was when it was read.


_CACHES: WeakKeyDictionary[Workspace, _Cache] = WeakKeyDictionary()


def load_table(workspace: Workspace) -> SymbolTable:
    """Return the symbols, with unsaved text. Offsets count the characters of `Text.text`."""
    cache = _CACHES.setdefault(workspace, _Cache())
    catalog = workspace.load_catalog()
    if cache.catalog is catalog:
        return cache.table
    nodes: dict[str, Node | None] = {}

    def read_text(file: str) -> str:
        node = workspace.source.node(file)
        nodes[file] = node
        if node and node.kind == "file" and cache.nodes.get(file) == node:
            return cache.table.files[file].text
        return workspace.read_text(file).text

    table = collect_table(read_text, catalog.entries)
    table.reuse(cache.table)
    cache.catalog = catalog
    cache.table = table
    cache.nodes = nodes
    return table


def load_own_table(request: Request) -> SymbolTable:
    """Return a table of one definition alone, which is quick in a repository of any size."""
    slot = request.workspace.layout.slot(request.file)
    if slot is None:
        return load_table(request.workspace)
    return SymbolTable([SymbolFile(request.file, slot.kind, slot.name, request.text.text)])


def find_under_cursor(request: Request, position: types.Position) -> Occurrence | None:
    """Return the name at a position. Where there is none, that is the file's own definition."""
    table = load_table(request.workspace)
    names = table.find_at(request.file, request.text.to_offset(position))
    if names:
        return names[0]
    own = [each for each in table.list_in_file(request.file) if not each.use.pointer]
    return own[0] if own else None
