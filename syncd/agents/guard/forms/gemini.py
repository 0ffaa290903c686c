"""Gemini CLI's hooks."""

import zlib
from typing import ClassVar

from syncd.agents.guard.events import Event, Moment
from syncd.agents.guard.forms.form import Form, Reply
from syncd.agents.guard.forms.payload import Payload
from syncd.agents.guard.forms.tools import read_file_in, read_shell

_SUMMARY_TAG = "<state_snapshot>"
_SUMMARY_PLACES = 3  # It follows the message that describes the workspace.


class Gemini(Form):
    client = "gemini"
    mcp_prefix = "mcp_syncd_"
    moments: ClassVar = {
        "SessionStart": Moment.START,
        "BeforeAgent": Moment.PROMPT,
        # PreCompress runs before every request, compressed or not. The request itself tells.
        "BeforeModel": Moment.COMPACTION,
        "BeforeTool": Moment.BEFORE_TOOL,
        "AfterTool": Moment.AFTER_TOOL,
        "AfterAgent": Moment.STOP,
    }
    tools: ClassVar = {
        "run_shell_command": read_shell,
        "replace": read_file_in("file_path"),
        "write_file": read_file_in("file_path"),
    }
    silence: ClassVar = {}  # With nothing on stdout, it reads stderr as the reply.

    def amend(self, event: Event, payload: Payload) -> Event | None:
        if event.moment is not Moment.COMPACTION:
            return event
        for message in payload.child("llm_request").children("messages")[:_SUMMARY_PLACES]:
            text = message.text("content")
            if _SUMMARY_TAG in text:
                return event._replace(summary=str(zlib.crc32(text.encode(errors="replace"))))
        return None

    def deny(self, event: Event, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason}


FORM = Gemini()
