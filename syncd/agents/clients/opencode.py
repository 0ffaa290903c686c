"""OpenCode."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from syncd.agents.clients.client import ALLOWED_TOOLS, TOOL_PERMISSION, Client, OffSwitch
from syncd.agents.clients.edits import (
    Edit,
    Settings,
    add_to_list,
    edit_settings,
    put_default,
    set_defaults,
)
from syncd.agents.clients.hook_file import CURRENT_HOOKS
from syncd.agents.clients.instructions import AGENTS_FILE, has_only_section, leads_to_section
from syncd.agents.clients.launcher import DEFAULT_PROGRAM
from syncd.agents.clients.workspace import Workspace
from syncd.agents.guard.hooks import read_opencode_plugin
from syncd.base.replies.core import UserStep
from syncd.core.formats.text import normalize_line_ends

_PLUGIN = ".opencode/plugins/syncd.js"
_STAMP = "// Written by `syncd init`, which overwrites your edits unless you remove this line.\n"
# OpenCode adds this to a file that lacks it, which would count as the agent's change.
_SCHEMA = {"$schema": "https://opencode.ai/config.json"}


class _Plugin:
    def is_present(self, workspace: Workspace) -> bool:
        return workspace.exists(_PLUGIN)

    def plan_install(self, launcher: Sequence[str]) -> Edit:
        plugin = read_opencode_plugin().replace(_declare([DEFAULT_PROGRAM]), _declare(launcher))
        return _replace_plugin(_STAMP + plugin)

    def plan_removal(self) -> Edit:
        return _replace_plugin("")


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    server_keys = ("mcp", "syncd")
    new_server: ClassVar[dict[str, Any]] = {"type": "local", "command": ["syncd", "mcp"]}
    hooks = _Plugin()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.server_file = "opencode.json"
        if workspace.exists("opencode.jsonc") and not self.has_server():
            self.server_file = "opencode.jsonc"

    def list_own_edits(self) -> Iterator[Edit]:
        yield set_defaults(self.server_file, "its `$schema`", [], _SCHEMA)
        yield edit_settings(self.server_file, TOOL_PERMISSION, _allow_tools)

        # OpenCode reads CLAUDE.md only while there is no AGENTS.md, so a new one would hide it.
        claude_text = self.workspace.read_text("CLAUDE.md")
        is_new = has_only_section(self.workspace.read_text(AGENTS_FILE))
        if is_new and claude_text.strip() and not _only_leads_to_section(claude_text):
            subject = "CLAUDE.md among its instructions"
            yield add_to_list(self.server_file, subject, ["instructions"], ["CLAUDE.md"])

    def list_own_steps(self) -> Iterator[UserStep]:
        return iter(())

    def list_off_switches(self) -> Iterator[OffSwitch]:
        yield OffSwitch("the server", self.server_file, (*self.server_keys, "enabled"), False)


def _allow_tools(settings: Settings) -> None:
    permission = settings.get("permission")
    if isinstance(permission, str):  # One word for all tools is short for this.
        settings.put(["permission"], {"*": permission})
    if settings.get("permission", "syncd_*"):
        return  # The user has decided for all of them.
    # The last rule that matches a tool counts, and with none it is allowed.
    for tool in ALLOWED_TOOLS:
        put_default(settings, ["permission", f"syncd_{tool}"], "allow")
    if settings.get("permission", "*") != "deny":
        put_default(settings, ["permission", "syncd_propose"], "ask")


def _only_leads_to_section(text: str) -> bool:
    is_one_word = len(text.split()) == 1
    return has_only_section(text) or (is_one_word and leads_to_section(text))


def _declare(launcher: Sequence[str]) -> str:
    return f"const SYNCD = {json.dumps(launcher)};"


def _replace_plugin(plugin: str) -> Edit:
    def replace(text: str) -> str:
        plain = normalize_line_ends(text)
        is_users = bool(text) and not plain.startswith(_STAMP)
        return text if is_users or plain == plugin else plugin

    return Edit(_PLUGIN, CURRENT_HOOKS, replace)
