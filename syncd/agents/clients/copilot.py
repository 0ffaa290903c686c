"""GitHub Copilot CLI."""

import os
from collections.abc import Iterator
from pathlib import PurePath

from syncd.agents.clients.client import ALLOWED_TOOLS, TOOL_PERMISSION, Client, OffSwitch
from syncd.agents.clients.edits import Edit, Settings, edit_settings, put_default
from syncd.agents.clients.hook_file import HookFile
from syncd.agents.clients.workspace import as_list, dig, read_user_settings
from syncd.agents.homes import find_copilot_home
from syncd.base.replies.core import UserStep

_HOOKS = ".github/hooks/syncd-copilot.json"
# A project has no list of allowed tools, but its hook can answer the request for permission.
_ALLOWING_HOOK = {
    "matcher": f"^syncd/({'|'.join(ALLOWED_TOOLS)})$",
    "command": """echo '{"behavior": "allow"}'""",
    "type": "command",
}


class Copilot(Client):
    name = "copilot"
    title = "Copilot CLI"
    server_file = ".mcp.json"
    hooks = HookFile(
        client=name,
        file=_HOOKS,
        is_nested=False,
        handler={"type": "command", "timeoutSec": 30},
        header={"version": 1},
    )

    def is_set_up(self) -> bool:
        return self.workspace.exists(_HOOKS)  # The server alone may be Claude Code's.

    def list_own_edits(self) -> Iterator[Edit]:
        yield edit_settings(_HOOKS, TOOL_PERMISSION, _allow_tools)

    def list_own_steps(self) -> Iterator[UserStep]:
        settings = read_user_settings(os.path.join(find_copilot_home(os.environ), "config.json"))
        folders = as_list(dig(settings, "trustedFolders"))
        if not any(PurePath(self.workspace.top).is_relative_to(str(path)) for path in folders):
            message = "start `copilot` here once, and have it remember that you trust the folder"
            yield self.make_step("trust-folder", message, is_due=settings is not None)

    def list_off_switches(self) -> Iterator[OffSwitch]:
        for file in (".github/copilot/settings.json", ".github/copilot/settings.local.json"):
            yield OffSwitch(
                f"the hooks, which give {TOOL_PERMISSION}", file, ("disableAllHooks",), True
            )


def _allow_tools(settings: Settings) -> None:
    put_default(settings, ["version"], 1)
    put_default(settings, ["hooks", "permissionRequest"], [_ALLOWING_HOOK])
