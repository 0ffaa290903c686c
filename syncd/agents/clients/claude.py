"""Claude Code."""

import os
from collections.abc import Iterator
from pathlib import PurePath

from syncd.agents.clients.client import ALLOWED_TOOLS, TOOL_PERMISSION, Client, OffSwitch
from syncd.agents.clients.copilot import Copilot
from syncd.agents.clients.edits import Edit, add_to_list
from syncd.agents.clients.hook_file import HookFile
from syncd.agents.clients.instructions import AGENTS_FILE, append_paragraph, leads_to_section
from syncd.agents.clients.workspace import as_list, dig, read_user_settings
from syncd.base.replies.core import UserStep

_SETTINGS = ".claude/settings.json"
_CLAUDE_FILE = "CLAUDE.md"
# While there is a CLAUDE.md, Claude Code reads no AGENTS.md at any depth. A rule hides nothing.
_RULE = ".claude/rules/syncd.md"


class Claude(Client):
    name = "claude"
    title = "Claude Code"
    server_file = ".mcp.json"
    hooks = HookFile(
        client=name, file=_SETTINGS, is_nested=True, handler={"type": "command", "timeout": 30}
    )

    def is_set_up(self) -> bool:
        is_broken = self.workspace.read_setting(_SETTINGS) is None
        if is_broken and "syncd" in self.workspace.read_text(_SETTINGS):
            return True
        approved = self.workspace.read_setting(_SETTINGS, "enabledMcpjsonServers")
        if "syncd" in as_list(approved) or self.has_hooks():
            return True
        # Copilot CLI has its server in the same file.
        has_own_files = self.workspace.exists(_RULE) or self._has_earlier_claude_file()
        return self.has_server() and (has_own_files or not Copilot(self.workspace).is_set_up())

    def list_own_edits(self) -> Iterator[Edit]:
        yield add_to_list(_SETTINGS, "the server's approval", ["enabledMcpjsonServers"], ["syncd"])
        yield add_to_list(
            _SETTINGS, TOOL_PERMISSION, ["permissions", "allow"], self._list_undecided()
        )
        yield from self._import_instructions()

    def _import_instructions(self) -> Iterator[Edit]:
        claude_files = [".claude/CLAUDE.md"]
        hides_nested = self._has_earlier_claude_file() and self.workspace.find_nested(AGENTS_FILE)
        if not hides_nested:
            claude_files.append(_CLAUDE_FILE)
        if not any(leads_to_section(self.workspace.read_text(file)) for file in claude_files):
            subject = f"an import of {AGENTS_FILE}"
            if hides_nested:
                subject += f", in place of the {_CLAUDE_FILE} that hides nested {AGENTS_FILE} files"
            yield Edit(_RULE, subject, _add_import)
        # Only once the import is elsewhere, which it is not if the rule could not be written.
        imports = [self.workspace.read_text(file) for file in (_RULE, *claude_files)]
        if hides_nested and any(map(leads_to_section, imports)):
            yield Edit(_CLAUDE_FILE, f"nested {AGENTS_FILE} files", lambda _: "", verb="hides")

    def list_own_steps(self) -> Iterator[UserStep]:
        folder = os.environ.get("CLAUDE_CONFIG_DIR") or "~"
        settings = read_user_settings(os.path.join(folder, ".claude.json"))
        for top in self.workspace.trust_folders:
            for trusted in (top, *map(str, PurePath(top).parents)):
                if dig(settings, "projects", trusted, "hasTrustDialogAccepted"):
                    return
        message = "start `claude` here once, and trust the folder"
        yield self.make_step("trust-folder", message, is_due=settings is not None)

    def list_off_switches(self) -> Iterator[OffSwitch]:
        for file in (_SETTINGS, ".claude/settings.local.json"):
            yield OffSwitch("the server", file, ("disabledMcpjsonServers",), "syncd")
            if self.has_hooks():
                yield OffSwitch("the guard", file, ("disableAllHooks",), True)

    def _list_undecided(self) -> list[str]:
        """List the tools' rules, less those that the user has put under `ask` or `deny`."""
        permissions = self.workspace.read_setting(_SETTINGS, "permissions")
        decided = as_list(dig(permissions, "ask")) + as_list(dig(permissions, "deny"))
        rules = [f"mcp__syncd__{tool}" for tool in ALLOWED_TOOLS]
        return [rule for rule in rules if rule not in decided]

    def _has_earlier_claude_file(self) -> bool:
        """Return whether CLAUDE.md is just the one line that an earlier `init` wrote."""
        text = self.workspace.read_text(_CLAUDE_FILE)
        return text.strip() == f"@{AGENTS_FILE}" and not self.workspace.is_link(_CLAUDE_FILE)


def _add_import(text: str) -> str:
    return text if leads_to_section(text) else append_paragraph(text, f"@../../{AGENTS_FILE}\n")
