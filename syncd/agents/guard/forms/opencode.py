"""OpenCode has no command hooks. These are what the plugin in opencode.js sends and expects."""

from typing import ClassVar

from syncd.agents.guard.events import Event, Moment
from syncd.agents.guard.forms.form import Form, Reply
from syncd.agents.guard.forms.payload import Payload
from syncd.agents.guard.forms.tools import read_file_in, read_patch, read_shell


class OpenCode(Form):
    client = "opencode"
    mcp_prefix = "syncd_"
    moments: ClassVar = {
        "session.created": Moment.START,
        "session.compacted": Moment.START,
        "chat.message": Moment.PROMPT,
        "tool.execute.before": Moment.BEFORE_TOOL,
        "session.idle": Moment.STOP,
    }
    tools: ClassVar = {
        "bash": read_shell,
        "edit": read_file_in("filePath"),
        "multiedit": read_file_in("filePath"),
        "write": read_file_in("filePath"),
        "apply_patch": read_patch,
    }

    def amend(self, event: Event, payload: Payload) -> Event:
        return event._replace(is_compacted=event.name == "session.compacted")

    def encode(self, event: Event, words: str) -> Reply:
        return {"text": words}


FORM = OpenCode()
