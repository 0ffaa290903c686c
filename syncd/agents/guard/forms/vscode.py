"""The hooks of VS Code's agent, as its documentation and its source give them."""

from typing import ClassVar

from syncd.agents.guard.events import Event, FileEdit, Moment
from syncd.agents.guard.forms.form import Form, Reply, nest
from syncd.agents.guard.forms.payload import Payload
from syncd.agents.guard.forms.tools import read_file_in, read_patch, read_shell
from syncd.base.caller import get_caller_environment

# Copilot CLI and Copilot's cloud agent read .github/hooks too, and send the same payloads.
_COPILOT_VARIABLES = ("COPILOT_CLI", "COPILOT_AGENT_PROMPT")


def _read_replacements(arguments: Payload) -> FileEdit:
    return FileEdit(tuple(edit.text("filePath") for edit in arguments.children("replacements")))


def _read_files(arguments: Payload) -> FileEdit:
    return FileEdit(tuple(arguments.texts("files")))


class VSCode(Form):
    client = "vscode"
    mcp_prefix = "mcp_syncd_"
    moments: ClassVar = {
        "SessionStart": Moment.START,
        "UserPromptSubmit": Moment.PROMPT,
        "PreToolUse": Moment.BEFORE_TOOL,
        "PostToolUse": Moment.AFTER_TOOL,
        "PreCompact": Moment.COMPACTION,
        "Stop": Moment.STOP,
    }
    tools: ClassVar = {
        "run_in_terminal": read_shell,
        "create_file": read_file_in("filePath"),
        "insert_edit_into_file": read_file_in("filePath"),
        "replace_string_in_file": read_file_in("filePath"),
        "edit_notebook_file": read_file_in("filePath"),
        "multi_replace_string_in_file": _read_replacements,
        "apply_patch": read_patch,
        "editFiles": _read_files,
    }

    def build_matcher(self, event: str) -> None:
        return None  # It ignores them.

    def is_from_another_client(self, payload: Payload) -> bool:
        return any(get_caller_environment().get(variable) for variable in _COPILOT_VARIABLES)

    def refuse_stop(self, event: Event, reason: str) -> Reply:
        return nest(event, decision="block", reason=reason)


FORM = VSCode()
