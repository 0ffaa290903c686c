"""Go to definition, find references, and a file's outline."""

from collections.abc import Iterable
from functools import cache

from lsprotocol import types

from syncd.core.symbols.model import Occurrence
from syncd.lsp.feature import Feature, Request
from syncd.lsp.navigation.table import find_under_cursor, load_own_table, load_table
from syncd.lsp.workspace import Workspace

_OUTLINE_KINDS = {
    "step": types.SymbolKind.Function,
    "contract": types.SymbolKind.Interface,
    "key": types.SymbolKind.Variable,
}


def find_definitions(request: Request, params: types.DefinitionParams) -> list[types.Location]:
    workspace = request.workspace
    offset = request.text.to_offset(params.position)
    for name in load_own_table(request).find_at(request.file, offset)[:1]:
        homes = workspace.index.find_files(name.symbol.kind, name.symbol.name)
        if homes:  # The usual case needs no other file read.
            return _locate(workspace, [Occurrence(home, 0, 0, name.use) for home in homes])
    table = load_table(workspace)
    names = table.find_at(request.file, offset)
    return _locate(workspace, table.find_definitions(names[0].symbol)) if names else []


def find_references(request: Request, params: types.ReferenceParams) -> list[types.Location]:
    name = find_under_cursor(request, params.position)
    if name is None:
        return []
    found = load_table(request.workspace).find(name.symbol)
    if not params.context.include_declaration:
        found = [occurrence for occurrence in found if occurrence.role != "defines"]
    return _locate(request.workspace, found)


def outline_file(request: Request, _: types.DocumentSymbolParams) -> list[types.SymbolInformation]:
    """List a file's steps and contracts, and the keys that it sets."""
    names = load_own_table(request).list_in_file(request.file)
    uri = request.workspace.build_uri(request.file)
    return [
        types.SymbolInformation(
            location=types.Location(uri, request.text.to_range(name.start, name.end)),
            name=name.symbol.name,
            kind=_OUTLINE_KINDS[name.symbol.kind],
        )
        for name in names
        # An editor refuses a whole outline for one name that is still empty.
        if name.role in ("defines", "sets") and name.end > name.start
    ]


def _locate(workspace: Workspace, occurrences: Iterable[Occurrence]) -> list[types.Location]:
    read_text = cache(workspace.read_text)
    # Each use of a YAML alias occurs at the one anchor.
    spans = dict.fromkeys((each.file, each.start, each.end) for each in occurrences)
    return [
        types.Location(workspace.build_uri(file), read_text(file).to_range(start, end))
        for file, start, end in spans
    ]


FEATURES = [
    Feature(types.TEXT_DOCUMENT_DEFINITION, find_definitions),
    Feature(types.TEXT_DOCUMENT_REFERENCES, find_references),
    Feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, outline_file),
]
