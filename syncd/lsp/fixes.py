"""Quick fixes: turns the `Fix` that a problem carries into an edit."""

import os
import re
from typing import NamedTuple

from lsprotocol import types

from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Fix, Problem, Unreadable
from syncd.core.formats.yaml.edit_text import YamlText
from syncd.core.formats.yaml.read import read_yaml
from syncd.core.formats.yaml.spans import Node, parse_nodes
from syncd.lsp.changes import create_file
from syncd.lsp.diagnostics import convert_diagnostic
from syncd.lsp.feature import Feature, Request
from syncd.lsp.steps import StepFinder

_NEW_FILES = {
    "directive": "description: Say what this is for.\ninstructions: |\n  Say what to do.\n",
    "helper": "description: Say what this does.\n",
    "path": "description: Say what this is for.\nsteps: []\n",
}


class _Change(NamedTuple):
    title: str
    file: str
    text: str  # All of it, afterwards.
    is_new: bool = False


def list_fixes(request: Request, params: types.CodeActionParams) -> list[types.CodeAction]:
    workspace, file = request.workspace, request.file
    # Editors ask at every move of the cursor, so only a file with a finding is checked again.
    if not any(diagnostic.source == "syncd" for diagnostic in params.context.diagnostics):
        return []
    if workspace.layout.slot(file) and file not in workspace.index.data_files:
        catalog = workspace.load_part([file], workspace.build_source_for(file))
    elif file == CONFIG_FILE or not workspace.half_typed:
        catalog = workspace.load_catalog()
    else:
        catalog = workspace.load_steady_catalog()

    steps = StepFinder(workspace)
    actions = []
    for found, problem in catalog.list_fixable(file):
        if not params.range.start.line < found["line"] <= params.range.end.line + 1:
            continue
        try:
            change = _plan_change(request, problem, steps)
        except (LookupError, ValueError, Unreadable):
            continue  # The value is not written there: it comes through an alias, or a table.
        edit = _build_edit(request, change) if change else None
        if change and edit:
            diagnostic = convert_diagnostic(workspace, found, request.text, steps)
            kind = types.CodeActionKind.QuickFix
            actions.append(types.CodeAction(change.title, kind, [diagnostic], True, edit=edit))
    return actions


def _plan_change(request: Request, problem: Problem, steps: StepFinder) -> _Change | None:
    action, subject, new = Fix(*problem.fix or ())
    file = request.file
    text = request.text.text
    pointer = tuple(problem.pointer)
    if action == "create":
        return _Change(f"Create {new}", new, _NEW_FILES[subject], is_new=True)
    if action == "remove":
        return _Change(f"Remove {subject}", file, _remove_value(text, pointer))
    if action == "rewrite":
        node = _find_node(text, pointer)
        return _Change(f"Write `{new}`", file, text[: node.start] + new + text[node.end :])
    if action == "respell":
        node = _find_node(text, pointer, on_key=problem.on_key)
        return _Change(f"Change to `{new}`", file, _replace_word(text, node, subject, new))

    written = steps.find(file, subject if action == "require" else problem.step or "")
    if written is None:
        return None
    if action == "require":
        text = request.workspace.read_text(written.file).text
        text = _remove_value(text, ("steps", written.position, "required"))
        return _Change(f"Make `{subject}` required", written.file, text)
    directive = steps.find_named_file(written, "directive")
    if directive is None:
        return None
    text = request.workspace.read_text(directive).text
    text = _replace_word(text, _find_node(text, ("requires_state",)), subject, new)
    return _Change(f"Require `{new}` in {directive}", directive, text)


def _find_node(text: str, pointer: KeyPath, *, on_key: bool = False) -> Node:
    node = parse_nodes(text or "{}")
    key = node
    for part in pointer:
        index = node.find_index(part)
        key = (node.keys or node.values)[index]
        node = node.values[index]
    return key if on_key else node


def _replace_word(text: str, node: Node, old: str, new: str) -> str:
    """Replace a whole word in a value. Comments are in no scalar, so they stay."""
    word = re.compile(rf"(?<![\w.-]){re.escape(old)}(?![\w.-])")
    for scalar in sorted(node.iter_scalars(), key=lambda each: each.start, reverse=True):
        replaced = word.sub(lambda _: new, text[scalar.start : scalar.end])
        text = text[: scalar.start] + replaced + text[scalar.end :]
    return text


def _remove_value(text: str, pointer: KeyPath) -> str:
    editable = YamlText(text)
    editable.remove(pointer)
    return editable.render()


def _build_edit(request: Request, change: _Change) -> types.WorkspaceEdit | None:
    workspace = request.workspace
    if workspace.layout.find_library(change.file):
        return None
    if change.is_new:
        return _build_creation(request, change)
    before = workspace.read_text(change.file)
    if change.text == before.text or not _is_readable(change.text):
        return None
    # The smallest edit leaves the cursor and the marks where they are.
    start = _count_shared(before.text, change.text)
    kept = _count_shared(before.text[start:][::-1], change.text[start:][::-1])
    written = change.text[start : len(change.text) - kept]
    edit = before.build_edit(start, len(before.text) - kept, written)
    return types.WorkspaceEdit(changes={workspace.build_uri(change.file): [edit]})


def _count_shared(left: str, right: str) -> int:
    """Count the characters that two texts start with alike."""
    for index, (first, second) in enumerate(zip(left, right, strict=False)):
        if first != second:
            return index
    return min(len(left), len(right))


def _build_creation(request: Request, change: _Change) -> types.WorkspaceEdit | None:
    workspace = request.workspace
    if not request.supports(types.ResourceOperationKind.Create):
        return None
    # A file that git ignores is there, though syncd does not see it.
    is_there = os.path.lexists(os.path.join(workspace.checkout.location.top, change.file))
    if is_there or change.file in workspace.versions or not workspace.layout.slot(change.file):
        return None
    return types.WorkspaceEdit(document_changes=create_file(workspace, change.file, change.text))


def _is_readable(text: str) -> bool:
    """Return whether a text is YAML with no key twice, as a respelt key may be there already."""
    try:
        return not read_yaml(text)[1]
    except Unreadable:
        return False


_OPTIONS = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
FEATURES = [Feature(types.TEXT_DOCUMENT_CODE_ACTION, list_fixes, _OPTIONS)]
