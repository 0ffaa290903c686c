"""Gemini CLI's hooks."""

import zlib
from itertools import pairwise
from typing import ClassVar

from syncd.agents.guard.events import Event, Moment
from syncd.agents.guard.forms.form import Form, Reply
from syncd.agents.guard.forms.payload import Payload
from syncd.agents.guard.forms.tools import read_file_in, read_shell

# It puts these words in the model's mouth after the summary of a compressed history.
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"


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
    empty_reply: ClassVar = {}  # With nothing on stdout, it reads stderr as the reply.

    def amend(self, event: Event, payload: Payload) -> Event | None:
        if event.moment is not Moment.COMPACTION:
            return event
        messages = payload.child("llm_request").children("messages")
        for summary, answer in pairwise(message.text("content") for message in messages):
            if answer == _AFTER_SUMMARY:
                checksum = zlib.crc32(summary.encode(errors="replace"))
                return event._replace(compaction_id=str(checksum))
        return None

    def deny(self, event: Event, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason}


FORM = Gemini()
