"""Cursor, and its command line. Written from Cursor's documentation, and not run."""

from collections.abc import Iterator
from typing import Any, ClassVar

from syncd.agents.clients.client import ALLOWED_TOOLS, STDIO_SERVER, TOOL_PERMISSION, Client
from syncd.agents.clients.edits import (
    Edit,
    Settings,
    add_to_list,
    edit_settings,
    extend_list,
    put_default,
)
from syncd.agents.clients.hook_file import HookFile
from syncd.agents.variables import list_key_variables
from syncd.base.replies.core import UserStep

_EDITOR_PERMISSIONS = ".cursor/permissions.json"


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    server_file = ".cursor/mcp.json"
    # Cursor does not promise to start a server in the project's folder.
    new_server: ClassVar[dict[str, Any]] = STDIO_SERVER | {
        "args": ["mcp", "-C", "${workspaceFolder}"]
    }
    hooks = HookFile(
        client=name,
        file=".cursor/hooks.json",
        is_nested=False,
        handler={"timeout": 30},
        header={"version": 1},
    )

    def list_own_edits(self) -> Iterator[Edit]:
        yield from self.pass_variables(list_key_variables(self.workspace.config), "${env:NAME}")
        yield edit_settings(".cursor/cli.json", TOOL_PERMISSION, _allow_on_command_line)
        if self._has_allowlist():
            tools = [f"syncd:{tool}" for tool in ALLOWED_TOOLS]
            yield add_to_list(_EDITOR_PERMISSIONS, TOOL_PERMISSION, ["mcpAllowlist"], tools)

    def list_own_steps(self) -> Iterator[UserStep]:
        yield self.make_step("trust-folder", "open this folder, and trust it", is_due=False)
        message = "enable the `syncd` server, in Cursor or with `agent mcp enable syncd`"
        yield self.make_step("approve-server", message, is_due=False)
        if not self._has_allowlist():
            message = "add syncd's tools, apart from `propose`, to the editor's MCP allowlist"
            yield self.make_step("allow-tools", message, is_due=False)

    def _has_allowlist(self) -> bool:
        """Return whether the project has one. A new one would replace each user's own."""
        return self.workspace.read_setting(_EDITOR_PERMISSIONS, "mcpAllowlist") is not None


def _allow_on_command_line(settings: Settings) -> None:
    denied = settings.get_list("permissions", "deny")
    rules = [f"Mcp(syncd:{tool})" for tool in ALLOWED_TOOLS]
    extend_list(settings, ["permissions", "allow"], [rule for rule in rules if rule not in denied])
    put_default(settings, ["permissions", "deny"], [])  # Cursor requires both lists.
