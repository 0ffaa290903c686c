"""Changes to files, in the form in which an editor is asked to make them."""

from lsprotocol import types

from syncd.lsp.workspace import Workspace

Change = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile

_START = types.Range(types.Position(0, 0), types.Position(0, 0))


def edit_file(workspace: Workspace, file: str, edits: list[types.TextEdit]) -> Change:
    uri = workspace.build_uri(file)
    document = types.OptionalVersionedTextDocumentIdentifier(uri, workspace.versions.get(file))
    return types.TextDocumentEdit(document, edits)


def create_file(workspace: Workspace, file: str, text: str) -> list[Change]:
    fill = edit_file(workspace, file, [types.TextEdit(_START, text)])
    return [types.CreateFile(workspace.build_uri(file)), fill]
