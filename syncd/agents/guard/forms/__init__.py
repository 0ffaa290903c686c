"""Each client's hooks: what its payloads mean, and how it wants to be answered."""

from importlib import import_module

from syncd.agents.guard.forms.form import Form
from syncd.base.codes import Code
from syncd.base.errors import UsageError

CLIENT_NAMES = ("claude", "codex", "gemini", "opencode", "copilot", "cursor", "vscode")


def load_form(client: str) -> Form:
    if client not in CLIENT_NAMES:
        message = f"{client[:60]!r} is not a client that the guard knows"
        raise UsageError(Code.USAGE, message, f"the clients are {', '.join(CLIENT_NAMES)}")
    form: Form = import_module(f"{__name__}.{client}").FORM
    return form
