"""Renames from the editor, by the plan that `syncd rename` follows. The editor does the writing."""

from lsprotocol import types

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Run
from syncd.core.symbols.model import Occurrence, Symbol, format_symbol
from syncd.core.symbols.new_names import require_renamable
from syncd.core.symbols.rename import RenamePlan
from syncd.lsp.feature import Feature, Request
from syncd.lsp.navigation.table import find_under_cursor, load_table
from syncd.lsp.workspace import Workspace
from syncd.repo.editing.rename_check import plan_sound_rename

_Change = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


def prepare_rename(
    request: Request, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder:
    name = _require_name(request, params.position)
    require_renamable(load_table(request.workspace), name.symbol)
    span = types.Range(params.position, params.position)
    if name.use.pointer:
        span = request.text.to_range(name.start, name.end)
    return types.PrepareRenamePlaceholder(span, name.symbol.name)


def rename(request: Request, params: types.RenameParams) -> types.WorkspaceEdit | None:
    workspace = request.workspace
    symbol = _require_name(request, params.position).symbol
    if params.new_name == symbol.name:
        return None
    catalog = workspace.load_catalog()
    table = load_table(workspace)
    plan = plan_sound_rename(
        workspace.checkout,
        workspace.source,
        catalog,
        table,
        symbol,
        params.new_name,
        workspace.memo,
    )
    abilities = request.capabilities.workspace and request.capabilities.workspace.workspace_edit
    abilities = abilities or types.WorkspaceEditClientCapabilities()
    _require_file_operations(abilities, plan, symbol)
    if abilities.document_changes or plan.moves or plan.new_files:
        return types.WorkspaceEdit(document_changes=_list_changes(workspace, plan))
    changes = {workspace.build_uri(file): _list_edits(workspace, plan, file) for file in plan.edits}
    return types.WorkspaceEdit(changes=changes)


def _require_name(request: Request, position: types.Position) -> Occurrence:
    name = find_under_cursor(request, position)
    if name:
        return name
    problem = load_table(request.workspace).unreadable.get(request.file)
    if problem:
        message = f"{request.file} cannot be read: {problem.message}"
        raise Refusal(Code.BROKEN_DEFINITION, message, problem.hint)
    hint = "put the cursor on a definition's name, a step, a contract or a state key"
    raise Refusal(Code.NOT_FOUND, "there is nothing to rename here", hint)


def _require_file_operations(
    abilities: types.WorkspaceEditClientCapabilities, plan: RenamePlan, symbol: Symbol
) -> None:
    offered = abilities.resource_operations or ()
    cannot_move = plan.moves and types.ResourceOperationKind.Rename not in offered
    cannot_create = plan.new_files and types.ResourceOperationKind.Create not in offered
    if cannot_move or cannot_create:
        hint = Hint(
            "save all files, and ", Run("rename", format_symbol(symbol), plan.new_names[symbol])
        )
        raise Refusal(Code.CANNOT_EDIT, "this editor cannot rename or create a file", hint)


def _list_changes(workspace: Workspace, plan: RenamePlan) -> list[_Change]:
    changes: list[_Change] = []
    for file in plan.edits:
        changes.append(_edit_file(workspace, file, _list_edits(workspace, plan, file)))
    for file, text in plan.new_files.items():
        changes.append(types.CreateFile(workspace.build_uri(file)))
        changes.append(_edit_file(workspace, file, [types.TextEdit(_START, text)]))
    for former, file in plan.moves.items():
        changes.append(types.RenameFile(workspace.build_uri(former), workspace.build_uri(file)))
    return changes


def _edit_file(workspace: Workspace, file: str, edits: list[types.TextEdit]) -> _Change:
    uri = workspace.build_uri(file)
    document = types.OptionalVersionedTextDocumentIdentifier(uri, workspace.versions.get(file))
    return types.TextDocumentEdit(document, edits)


def _list_edits(workspace: Workspace, plan: RenamePlan, file: str) -> list[types.TextEdit]:
    text = workspace.read_text(file)
    return [text.build_edit(edit.start, edit.end, edit.text) for edit in plan.edits[file]]


FEATURES = [
    Feature(types.TEXT_DOCUMENT_PREPARE_RENAME, prepare_rename),
    Feature(types.TEXT_DOCUMENT_RENAME, rename, types.RenameOptions(prepare_provider=True)),
]
