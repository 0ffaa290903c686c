"""Sets up agents' clients. Each has a file here, with one subclass of `Client`."""

from collections.abc import Sequence

from syncd.agents.clients.claude import Claude
from syncd.agents.clients.client import Client
from syncd.agents.clients.codex import Codex
from syncd.agents.clients.copilot import Copilot
from syncd.agents.clients.cursor import Cursor
from syncd.agents.clients.gemini import Gemini
from syncd.agents.clients.opencode import OpenCode
from syncd.agents.clients.vscode import VSCode
from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.wording import did_you_mean

CLIENTS: dict[str, type[Client]] = {
    client.name: client for client in (Claude, Codex, Gemini, OpenCode, Copilot, Cursor, VSCode)
}


def require_clients(names: Sequence[str]) -> None:
    for name in names:
        if name not in CLIENTS:
            hint = did_you_mean(name, CLIENTS, f"the clients are {', '.join(CLIENTS)}")
            raise UsageError(Code.USAGE, f"`{name}` is not a client that syncd can set up", hint)
