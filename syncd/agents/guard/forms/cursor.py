"""Cursor's hooks, as its documentation gives them."""

from typing import ClassVar

from syncd.agents.guard.events import Event, FileEdit, Moment
from syncd.agents.guard.forms.form import Form, Reply
from syncd.agents.guard.forms.payload import Payload
from syncd.agents.guard.forms.tools import read_file_in, read_shell


def _read_deletion(arguments: Payload) -> FileEdit:
    return FileEdit((), removed=(arguments.text("file_path", "path"),))


class Cursor(Form):
    client = "cursor"
    mcp_prefix = "MCP:"  # It does not say which server a tool is of.
    moments: ClassVar = {
        "sessionStart": Moment.START,
        "beforeSubmitPrompt": Moment.PROMPT,
        "preToolUse": Moment.BEFORE_TOOL,
        "postToolUse": Moment.AFTER_TOOL,
        "preCompact": Moment.COMPACTION,
        "stop": Moment.STOP,
    }
    tools: ClassVar = {
        "Shell": read_shell,
        "Write": read_file_in("file_path", "path"),
        "Delete": _read_deletion,
    }

    def amend(self, event: Event, payload: Payload) -> Event | None:
        if event.moment is Moment.STOP and payload.text("status") in ("aborted", "error"):
            return None
        roots = payload.texts("workspace_roots")
        return event._replace(folder=roots[0]) if roots and not event.folder else event

    def add_context(self, event: Event, text: str) -> Reply:
        return {"additional_context": text}

    def deny(self, event: Event, reason: str) -> Reply:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def refuse_stop(self, event: Event, reason: str) -> Reply:
        return {"followup_message": reason}


FORM = Cursor()
