"""OpenCode, as `opencode run --format json`."""

import json
import os
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from syncd.agents.headless.adapters.adapter import Context, Exit
from syncd.agents.headless.adapters.client import ClientAdapter, decode, find_text
from syncd.agents.headless.bill import Charge
from syncd.agents.headless.clean_home import isolate_opencode, read_opencode_inline
from syncd.agents.headless.conversation import Conclusion
from syncd.agents.headless.server import SERVER, WITHHELD_TOOL, Server
from syncd.agents.headless.side_files import read_settings
from syncd.agents.headless.versions import find_version
from syncd.agents.homes import (
    OPENCODE_INLINE_VARIABLE,
    OPENCODE_PROJECT_FILES,
    OPENCODE_USER_FILES,
    find_opencode_home,
)
from syncd.core.formats.atif import Dollars, Json, Tokens, ToolKind
from syncd.effects.prices import Usage
from syncd.effects.trust import Client

_KINDS = {
    **dict.fromkeys(("apply_patch", "edit", "multiedit", "patch", "write"), ToolKind.EDIT),
    **dict.fromkeys(("glob", "grep", "list"), ToolKind.SEARCH),
    "bash": ToolKind.SHELL,
    "read": ToolKind.READ,
    "skill": ToolKind.SKILL,
}
# OpenCode allows these with no sandbox unless it is told otherwise, and nobody is watching.
_UNSAFE_PERMISSIONS = ("bash", "webfetch", "websearch")
_REJECTED = "The user rejected permission"
_SERVER_FAILED = f'"server unavailable" key={SERVER} '


class _State(Struct):
    status: str = ""
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: Json | None = None


class _Cache(Struct):
    read: Tokens = 0
    write: Tokens = 0


class _Tokens(Struct):
    input: Tokens = 0
    output: Tokens = 0
    reasoning: Tokens = 0
    cache: _Cache = field(default_factory=_Cache)

    def to_usage(self) -> Usage:
        prompt = self.input + self.cache.read + self.cache.write
        return Usage(prompt, self.output + self.reasoning, self.cache.read, self.cache.write)


class _Part(Struct):
    text: str = ""
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: _State = field(default_factory=_State)
    reason: str = ""
    tokens: _Tokens = field(default_factory=_Tokens)
    cost: Dollars | None = None


class _Error(Struct):
    name: str = ""
    data: Any = None


class _Event(Struct):
    session_id: str | None = field(default=None, name="sessionID")
    part: _Part = field(default_factory=_Part)
    error: _Error = field(default_factory=_Error)


class OpenCodeAdapter(ClientAdapter):
    def __init__(self, context: Context, client: Client) -> None:
        super().__init__(context, client)
        self._servers = {SERVER}

    def prepare_client(self, server: Server | None) -> list[str]:
        self.recording.version = find_version("opencode")
        request = self.context.request
        if request.clean_home:
            isolate_opencode(request.clean_home, self.environment)
        inline = read_opencode_inline(self.environment)
        configs = [*map(read_settings, self._list_config_files()), inline]
        for config in configs:
            self._servers |= _get_map(config, "mcp").keys()
        if self.recording.model is None:  # Its stream names none.
            models = [find_text(config, "model") for config in reversed(configs)]
            self.recording.model = next(filter(None, models), None)

        permissions = dict.fromkeys(_list_unconfigured(configs), "ask") | _get_permissions(inline)
        if server:
            entry = {
                "type": "local",
                "command": [server.command, *server.args],
                "enabled": True,
                "timeout": server.seconds * 1000,
            }
            inline["mcp"] = _get_map(inline, "mcp") | {SERVER: entry}
            permissions[f"{SERVER}_*"] = "allow"
        # The last rule that matches wins, and one that a file has too would keep its place there.
        permissions[f"{SERVER}_{WITHHELD_TOOL}*"] = "deny"
        inline["permission"] = permissions
        self.environment[OPENCODE_INLINE_VARIABLE] = json.dumps(inline)
        arguments = ["run", "--format=json"]
        if request.resumes:
            arguments.append(f"--session={request.resumes}")
        # Only its log tells of a server that did not start.
        if not self.has_flag("--print-logs", "--log-level"):
            arguments += ["--print-logs", "--log-level=WARN"]
        return arguments

    def conclude(self, ended: Exit) -> Conclusion:
        if _SERVER_FAILED in ended.stderr:
            self.fail_at_server()
        return super().conclude(ended)

    def _list_config_files(self) -> Iterator[str]:
        """Yield the user's files and the project's. A later one overrides an earlier."""
        for name in OPENCODE_USER_FILES:
            yield os.path.join(find_opencode_home(self.environment), name)
        yield self.environment.get("OPENCODE_CONFIG", "")
        top = self.context.request.folder
        folders = [top, os.path.join(top, ".opencode"), self.environment.get("OPENCODE_CONFIG_DIR")]
        for folder in filter(None, folders):
            for name in OPENCODE_PROJECT_FILES:
                yield os.path.join(folder, name)

    def read_event(self, kind: str, fields: Json) -> None:
        event = decode(fields, _Event)
        part = event.part
        self.recording.session_id = self.recording.session_id or event.session_id
        match kind:
            case "step_start":
                self.has_ended = False
                self.failure = None  # It has got over that, as by compacting.
                self.recording.begin_reply()
            case "text":
                self.recording.add_text(part.text)
            case "reasoning":
                self.recording.add_thought(part.text)
            case "tool_use":
                self._add_call(part)
            case "step_finish":
                usage = part.tokens.to_usage()
                self.recording.update_reply_usage(Charge(self.recording.model, usage, part.cost))
                self.has_ended = self.has_ended or part.reason != "tool-calls"
            case "error":
                self.fail_at_api(find_text(event.error.data, "message") or event.error.name)

    def _add_call(self, part: _Part) -> None:
        state = part.state
        is_mcp = any(part.tool.startswith(f"{server}_") for server in self._servers)
        kind = _KINDS.get(part.tool) or (ToolKind.MCP if is_mcp else None)
        skill = find_text(state.input, "name") if kind == ToolKind.SKILL else None
        self.recording.add_call(part.call_id, part.tool, state.input, kind, skill=skill)
        is_error = state.status == "error" or bool((state.metadata or {}).get("exit"))
        self.recording.add_result(part.call_id, state.error or state.output, is_error=is_error)
        call = self.recording.find_call(part.call_id)
        if call and state.error.startswith(_REJECTED):
            self.has_ended = True  # It takes a rejection as the end of its turn.
            self.deny(call, ["--auto"])


def _list_unconfigured(configs: list[Json]) -> list[str]:
    """List the unsafe permissions on which the user has said nothing."""
    named = {name for config in configs for name in _get_permissions(config)}
    named |= {name for config in configs for name in _get_map(config, "tools")}
    if "*" in named:
        return []
    return [name for name in _UNSAFE_PERMISSIONS if name not in named]


def _get_permissions(config: Json) -> Json:
    for_all = find_text(config, "permission")
    return {"*": for_all} if for_all else _get_map(config, "permission")


def _get_map(config: Json, key: str) -> Json:
    value = config.get(key)
    return value if isinstance(value, dict) else {}
