"""Copilot CLI's hooks. Its payloads do not name their event."""

from typing import ClassVar

from syncd.agents.guard.events import Event, FileEdit, Moment
from syncd.agents.guard.forms.form import Form, Reply
from syncd.agents.guard.forms.payload import Payload
from syncd.agents.guard.forms.tools import read_file_in, read_patch, read_shell


def _read_editor(arguments: Payload) -> FileEdit | None:
    return None if arguments.text("command") == "view" else FileEdit((arguments.text("path"),))


class Copilot(Form):
    client = "copilot"
    mcp_prefix = "syncd-"
    shell_names_conversation = True
    moments: ClassVar = {
        "sessionStart": Moment.START,
        "userPromptSubmitted": Moment.PROMPT,
        "preToolUse": Moment.BEFORE_TOOL,
        "postToolUse": Moment.AFTER_TOOL,
        "preCompact": Moment.COMPACTION,
        "agentStop": Moment.STOP,
    }
    tools: ClassVar = {
        "bash": read_shell,
        "powershell": read_shell,
        "create": read_file_in("path"),
        "edit": read_file_in("path"),
        "str_replace_editor": _read_editor,
        "apply_patch": read_patch,
    }

    def is_from_another_client(self, payload: Payload) -> bool:
        return payload.has("hook_event_name", "hookEventName")  # VS Code reads .github/hooks too.

    def add_context(self, event: Event, text: str) -> Reply:
        return {"additionalContext": text}

    def deny(self, event: Event, reason: str) -> Reply:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}


FORM = Copilot()
