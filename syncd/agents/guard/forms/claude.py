"""Claude Code's hooks."""

from typing import ClassVar

from syncd.agents.guard.events import Event, Moment
from syncd.agents.guard.forms.form import Form
from syncd.agents.guard.forms.payload import Payload
from syncd.agents.guard.forms.tools import read_file_in, read_shell
from syncd.base.caller import get_caller_environment

# These may never end, as a server does not, so the agent is not taken to be waiting for them.
_ENDLESS_TASKS = ("shell", "monitor")


class Claude(Form):
    client = "claude"
    mcp_prefix = "mcp__syncd__"
    shell_names_conversation = True
    moments: ClassVar = {
        "SessionStart": Moment.START,
        "UserPromptSubmit": Moment.PROMPT,
        "PreToolUse": Moment.BEFORE_TOOL,
        "Stop": Moment.STOP,
    }
    tools: ClassVar = {
        "Bash": read_shell,
        "PowerShell": read_shell,
        "Edit": read_file_in("file_path"),
        "MultiEdit": read_file_in("file_path"),
        "Write": read_file_in("file_path"),
        "NotebookEdit": read_file_in("notebook_path"),
    }

    def is_from_another_client(self, payload: Payload) -> bool:
        if payload.text("session_id") == get_caller_environment().get("CLAUDE_CODE_SESSION_ID"):
            return False
        return payload.has("timestamp", "cursor_version")  # Copilot and VS Code add the first.

    def amend(self, event: Event, payload: Payload) -> Event | None:
        tasks = [task.text("type") for task in payload.children("background_tasks")]
        is_only_paused = any(task not in _ENDLESS_TASKS for task in tasks)
        return None if event.moment is Moment.STOP and is_only_paused else event


FORM = Claude()
