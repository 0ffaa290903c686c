"""VS Code's agent. Written from VS Code's documentation, and not run."""

from collections.abc import Iterator

from syncd.agents.clients.client import Client
from syncd.agents.clients.edits import Edit
from syncd.agents.clients.hook_file import HookFile
from syncd.agents.variables import list_key_variables
from syncd.base.replies.core import UserStep

_HOOKS = ".github/hooks/syncd-vscode.json"


class VSCode(Client):
    name = "vscode"
    title = "VS Code"
    server_file = ".vscode/mcp.json"
    server_keys = ("servers", "syncd")
    hooks = HookFile(
        client=name, file=_HOOKS, is_nested=False, handler={"type": "command", "timeout": 30}
    )

    def list_own_edits(self) -> Iterator[Edit]:
        yield from self.pass_variables(list_key_variables(self.workspace.config), "${env:NAME}")

    def list_own_steps(self) -> Iterator[UserStep]:
        yield self.make_step("trust-folder", "open this folder, and trust it", is_due=False)
        message = "trust the `syncd` server when VS Code first starts it"
        yield self.make_step("approve-server", message, is_due=False)
        message = "allow syncd's tools, apart from `propose`, in `Chat: Manage Tool Approval`"
        yield self.make_step("allow-tools", message, is_due=False)
