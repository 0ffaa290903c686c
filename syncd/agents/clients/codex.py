"""Codex."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, ClassVar

from syncd.agents.clients.client import (
    ALLOWED_TOOLS,
    TOOL_PERMISSION,
    Client,
    OffSwitch,
    describe_variables,
)
from syncd.agents.clients.edits import (
    Edit,
    Settings,
    add_to_list,
    edit_settings,
    put_default,
    set_defaults,
)
from syncd.agents.clients.hook_file import HookFile, InstalledHook
from syncd.agents.clients.instructions import AGENTS_FILE, add_section, plan_section
from syncd.agents.clients.workspace import as_list, dig, read_user_settings
from syncd.agents.homes import find_codex_home
from syncd.agents.variables import NETWORK_VARIABLES, list_server_variables
from syncd.base.replies.core import UserStep
from syncd.core.formats.toml_edit import Toml

_CONFIG = ".codex/config.toml"
_OVERRIDE = "AGENTS.override.md"  # In its folder, Codex reads this in place of AGENTS.md.

_LIMIT_KEY = "project_doc_max_bytes"
_USUAL_LIMIT = 32 * 1024
_LIMIT_COMMENT = "`syncd init` raises this while this comment stays"

_TIMEOUTS = {"startup_timeout_sec": 30, "tool_timeout_sec": 1800}
# Without this, Codex begins before the server is up. `required = true` would also have it wait,
# but then Codex refuses to start for anyone who lacks syncd.
_GRACE = {"mcp_optional_startup_grace_ms": 30_000}


class Codex(Client):
    name = "codex"
    title = "Codex"
    server_file = _CONFIG
    server_keys = ("mcp_servers", "syncd")
    new_server: ClassVar[dict[str, Any]] = {"command": "syncd", "args": ["mcp"]}
    hooks: ClassVar[HookFile] = HookFile(
        client=name,
        file=".codex/hooks.json",
        is_nested=True,
        handler={"type": "command", "timeout": 30},
    )

    def list_own_edits(self) -> Iterator[Edit]:
        yield set_defaults(_CONFIG, "time for the server to start", [], _GRACE)
        yield set_defaults(_CONFIG, "the server's timeouts", self.server_keys, _TIMEOUTS)
        yield from self._forward_variables()
        yield edit_settings(_CONFIG, TOOL_PERMISSION, self._allow_tools)
        if self.workspace.read_text(_OVERRIDE).strip():
            yield plan_section(_OVERRIDE)
        size = self._measure_instructions()
        subject = f"room for {size:,} bytes of {AGENTS_FILE} files"
        yield Edit(_CONFIG, subject, lambda text: _raise_limit(text, size))

    def list_own_steps(self) -> Iterator[UserStep]:
        settings = read_user_settings(os.path.join(find_codex_home(os.environ), "config.toml"))
        is_known = settings is not None

        levels = [
            dig(settings, "projects", top, "trust_level") for top in self.workspace.trust_folders
        ]
        if "trusted" not in levels:
            message = "start `codex` here once, and trust the folder"
            yield self.make_step("trust-folder", message, is_due=is_known)

        if not all(self._is_approved(hook, settings) for hook in self.hooks.find(self.workspace)):
            message = "approve syncd's hooks with `/hooks` in `codex`; until then it skips them"
            yield self.make_step("approve-hooks", message, is_due=is_known)

        limit = self.workspace.read_setting(_CONFIG, _LIMIT_KEY)
        size = self._measure_instructions()
        is_users_limit = _LIMIT_COMMENT not in self.workspace.read_text(_CONFIG)
        if isinstance(limit, int) and limit < size and is_users_limit:
            message = (
                f"raise {_LIMIT_KEY} in {_CONFIG} from {limit:,} to {size:,} or more,"
                f" or shorten the {AGENTS_FILE} files; Codex drops the rest"
            )
            yield self.make_step("change-setting", message, is_due=True)

    def list_off_switches(self) -> Iterator[OffSwitch]:
        yield OffSwitch("the server", _CONFIG, (*self.server_keys, "enabled"), False)
        if self.has_hooks():
            yield OffSwitch("the guard", _CONFIG, ("features", "hooks"), False)

    def _forward_variables(self) -> Iterator[Edit]:
        """Name each variable that the server needs, since Codex passes on hardly any."""
        entries = as_list(dig(self.read_server(), "env_vars"))
        present = [dig(entry, "name") or entry for entry in entries]
        names = [*list_server_variables(self.workspace.config), *NETWORK_VARIABLES]
        missing = [name for name in names if name not in present]
        if missing and self.starts_server():
            keys = [*self.server_keys, "env_vars"]
            yield add_to_list(_CONFIG, describe_variables(missing), keys, missing)

    def _allow_tools(self, settings: Settings) -> None:
        if settings.get(*self.server_keys, "default_tools_approval_mode"):
            return  # The user has decided for all of them.
        modes = dict.fromkeys(ALLOWED_TOOLS, "approve") | {"propose": "prompt"}
        for tool, mode in modes.items():
            put_default(settings, [*self.server_keys, "tools", tool, "approval_mode"], mode)

    def _measure_instructions(self) -> int:
        """Return the most bytes that Codex reads: one file for each folder down to its own."""
        sizes = {}
        for name in (AGENTS_FILE, _OVERRIDE):
            for file in (name, *self.workspace.find_nested(name)):
                text = self.workspace.read_text(file)
                if text.strip():
                    sizes[PurePosixPath(file).parent] = _count_bytes(file, text)
        totals = [
            sum(sizes.get(above, 0) for above in (folder, *folder.parents)) for folder in sizes
        ]
        return max(totals, default=0)

    def _is_approved(self, hook: InstalledHook, settings: Any) -> bool:
        """Look for the hook's hash in the user's settings, under its file and its place there."""
        event = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", hook.event).lower()
        _, _, group, _, place = hook.keys
        for top in self.workspace.trust_folders:
            key = f"{top}/{self.hooks.file}:{event}:{group}:{place}"
            state = dig(settings, "hooks", "state", key)
            if dig(state, "trusted_hash") == _hash_hook(event, hook):
                return dig(state, "enabled") is not False
        return False


def _count_bytes(file: str, text: str) -> int:
    is_at_top = "/" not in file
    counted = add_section(text) if is_at_top else text
    return len(counted.encode()) + len("\ufeff".encode())  # Reading dropped any byte order mark.


def _raise_limit(text: str, size: int) -> str:
    settings = Toml(text)
    limit = settings.get(_LIMIT_KEY)
    if limit is not None and _LIMIT_COMMENT not in text:
        return text
    if size <= (limit if isinstance(limit, int) else _USUAL_LIMIT):
        return text
    # With room to spare, so that each new paragraph does not call for another `init`.
    raised = math.ceil(size * 1.25 / _USUAL_LIMIT) * _USUAL_LIMIT
    settings.put([_LIMIT_KEY], raised, comment=_LIMIT_COMMENT)
    return settings.text


def _hash_hook(event: str, hook: InstalledHook) -> str:
    """Hash a hook as Codex does when the user approves it."""
    handler = {"async": False, "timeout": 600} | hook.handler
    identity: dict[str, Any] = {"event_name": event, "hooks": [handler]}
    if "matcher" in hook.holder:
        identity["matcher"] = hook.holder["matcher"]
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()
