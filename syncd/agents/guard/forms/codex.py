"""Codex's hooks."""

from typing import ClassVar

from syncd.agents.guard.events import Moment
from syncd.agents.guard.forms.form import Form
from syncd.agents.guard.forms.tools import read_patch, read_shell


class Codex(Form):
    client = "codex"
    mcp_prefix = "mcp__syncd__"
    shell_names_conversation = True
    moments: ClassVar = {
        "SessionStart": Moment.START,
        "UserPromptSubmit": Moment.PROMPT,
        "PreToolUse": Moment.BEFORE_TOOL,
        "Stop": Moment.STOP,
    }
    # A patch that is given through the shell is reported again, as `apply_patch`.
    tools: ClassVar = {"Bash": read_shell, "apply_patch": read_patch}


FORM = Codex()
