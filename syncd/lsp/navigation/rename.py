"""Renames from the editor, by the plan that `syncd rename` follows. The editor does the writing."""

from lsprotocol import types

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Run
from syncd.core.symbols.model import Occurrence, Symbol, format_symbol
from syncd.core.symbols.new_names import require_renamable
from syncd.core.symbols.rename import RenamePlan
from syncd.lsp.changes import Change, create_file, edit_file
from syncd.lsp.feature import Feature, Request
from syncd.lsp.navigation.table import find_under_cursor, load_table
from syncd.lsp.workspace import Workspace
from syncd.repo.editing.rename_check import plan_sound_rename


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
    _require_file_operations(request, plan, symbol)
    if request.edit_capabilities.document_changes or plan.moves or plan.new_files:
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


def _require_file_operations(request: Request, plan: RenamePlan, symbol: Symbol) -> None:
    cannot_move = plan.moves and not request.supports(types.ResourceOperationKind.Rename)
    cannot_create = plan.new_files and not request.supports(types.ResourceOperationKind.Create)
    if cannot_move or cannot_create:
        command = Run("rename", format_symbol(symbol), plan.new_names[symbol])
        hint = Hint("save all files, and ", command)
        raise Refusal(Code.CANNOT_EDIT, "this editor cannot rename or create a file", hint)


def _list_changes(workspace: Workspace, plan: RenamePlan) -> list[Change]:
    changes = []
    for file in plan.edits:
        changes.append(edit_file(workspace, file, _list_edits(workspace, plan, file)))
    for file, text in plan.new_files.items():
        changes += create_file(workspace, file, text)
    for former, file in plan.moves.items():
        changes.append(types.RenameFile(workspace.build_uri(former), workspace.build_uri(file)))
    return changes


def _list_edits(workspace: Workspace, plan: RenamePlan, file: str) -> list[types.TextEdit]:
    text = workspace.read_text(file)
    return [text.build_edit(edit.start, edit.end, edit.text) for edit in plan.edits[file]]


FEATURES = [
    Feature(types.TEXT_DOCUMENT_PREPARE_RENAME, prepare_rename),
    Feature(types.TEXT_DOCUMENT_RENAME, rename, types.RenameOptions(prepare_provider=True)),
]
