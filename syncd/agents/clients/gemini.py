"""Gemini CLI."""

import os
from collections.abc import Iterator
from typing import Any, ClassVar

from syncd.agents.clients.client import TOOL_PERMISSION, Client, OffSwitch
from syncd.agents.clients.edits import Edit, Settings, edit_settings, extend_list, put_default
from syncd.agents.clients.hook_file import HookFile
from syncd.agents.clients.instructions import AGENTS_FILE
from syncd.agents.clients.workspace import as_list, dig, read_user_settings
from syncd.agents.homes import find_gemini_home, find_gemini_trust_file, is_trusted_by_gemini
from syncd.agents.variables import list_server_variables
from syncd.base.replies.core import UserStep

_SETTINGS = ".gemini/settings.json"
_CONFIRMED_TOOLS = ("tools", "confirmationRequired")
_CONTEXT_FILES = ("context", "fileName")


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    server_file = _SETTINGS
    new_server: ClassVar[dict[str, Any]] = {"command": "syncd", "args": ["mcp"]}
    hooks = HookFile(
        client=name, file=_SETTINGS, is_nested=True, handler={"type": "command", "timeout": 30_000}
    )

    def list_own_edits(self) -> Iterator[Edit]:
        yield edit_settings(_SETTINGS, TOOL_PERMISSION, self._allow_tools)
        yield from self.pass_variables(list_server_variables(self.workspace.config), "${NAME:-}")
        yield edit_settings(_SETTINGS, f"{AGENTS_FILE} among its context files", _add_context_file)

    def list_own_steps(self) -> Iterator[UserStep]:
        settings = read_user_settings(os.path.join(find_gemini_home(os.environ), "settings.json"))
        rules = read_user_settings(find_gemini_trust_file(os.environ))
        trusts_all = (
            dig(settings, "security", "folderTrust", "enabled") is False
            or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true"
        )
        if not trusts_all and not is_trusted_by_gemini(rules or {}, self.workspace.top):
            message = "start `gemini` here once, and trust the folder"
            yield self.make_step("trust-folder", message, is_due=bool(settings or rules))

        # A project's list takes the place of the user's, and is not added to it.
        for keys in (_CONFIRMED_TOOLS, _CONTEXT_FILES):
            ours = as_list(self.workspace.read_setting(_SETTINGS, *keys))
            lost = [str(item) for item in as_list(dig(settings, *keys)) if item not in ours]
            if ours and lost:
                message = (
                    f"add {', '.join(lost)} to {'.'.join(keys)} in {_SETTINGS},"
                    " which replaces the list in your own settings"
                )
                yield self.make_step("change-setting", message, is_due=True)

    def list_off_switches(self) -> Iterator[OffSwitch]:
        yield OffSwitch("the server", _SETTINGS, ("mcp", "excluded"), "syncd")
        if self.has_hooks():
            yield OffSwitch("the guard", _SETTINGS, ("hooksConfig", "enabled"), False)

    def _allow_tools(self, settings: Settings) -> None:
        # `tools.allowed` is deprecated, and Gemini CLI does not load a project's policies.
        extend_list(settings, _CONFIRMED_TOOLS, ["mcp_syncd_propose"])
        put_default(settings, [*self.server_keys, "trust"], True)


def _add_context_file(settings: Settings) -> None:
    setting = settings.get(*_CONTEXT_FILES)
    if AGENTS_FILE in as_list(setting):
        return
    if setting is None or isinstance(setting, str):
        settings.put(_CONTEXT_FILES, [setting or "GEMINI.md"])
    extend_list(settings, _CONTEXT_FILES, [AGENTS_FILE])
