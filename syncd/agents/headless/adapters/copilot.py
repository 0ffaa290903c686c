"""GitHub Copilot CLI, as `copilot --output-format json`. Its tokens are only in files."""

import json
import os
import uuid
from contextlib import suppress
from typing import Any

from msgspec import Struct, ValidationError, field

from syncd.agents.headless.adapters.adapter import Context, Exit
from syncd.agents.headless.adapters.client import ClientAdapter, decode, find_file, find_text
from syncd.agents.headless.bill import Charge
from syncd.agents.headless.clean_home import isolate_copilot
from syncd.agents.headless.conversation import Conclusion
from syncd.agents.headless.server import SERVER, WITHHELD_TOOL, Server
from syncd.agents.headless.side_files import SessionFile, read_json_file
from syncd.agents.homes import find_copilot_home
from syncd.core.formats.atif import Json, Tokens, ToolCall, ToolKind
from syncd.effects.prices import Usage
from syncd.effects.trust import Client

_KINDS = {
    **dict.fromkeys(("bash", "powershell"), ToolKind.SHELL),
    **dict.fromkeys(("apply_patch", "create", "edit", "str_replace_editor"), ToolKind.EDIT),
    **dict.fromkeys(("glob", "grep", "rg"), ToolKind.SEARCH),
    "view": ToolKind.READ,
    "skill": ToolKind.SKILL,
}
# A hook's denial and a rule's have the same code, and other words.
_NOBODY_TO_ASK = "Permission denied"
_SESSION_FLAGS = ("--session-id", "--resume", "-r", "--continue")


class _Request(Struct, rename="camel"):
    tool_call_id: str
    name: str
    arguments: Any = None
    mcp_server_name: str | None = None


class _Result(Struct):
    content: str = ""
    message: str = ""  # Of an error.
    code: str | None = None


class _Shell(Struct, rename="camel"):
    exit_code: int | None = None


class _Usage(Struct, rename="camel"):
    model: str | None = None
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cache_read_tokens: Tokens = 0
    cache_write_tokens: Tokens = 0

    def to_usage(self) -> Usage:
        cached = (self.cache_read_tokens, self.cache_write_tokens)
        return Usage(self.input_tokens, self.output_tokens, *cached)


class _Data(Struct, rename="camel"):
    """The fields of all the events that are read."""

    model: str | None = None
    content: str = ""
    reasoning_text: str | None = None
    tool_requests: list[_Request] = []
    tool_call_id: str = ""
    success: bool = True
    result: _Result = field(default_factory=_Result)
    error: _Result | str | None = None
    shell_execution: _Shell = field(default_factory=_Shell)
    message: str = ""
    server_name: str = ""
    status: str = ""
    copilot_version: str | None = None
    usage: _Usage = field(default_factory=_Usage)


class _Calls(Struct):
    count: Tokens = 1


class _ModelTotals(Struct):
    usage: _Usage
    requests: _Calls = field(default_factory=_Calls)


class _Totals(Struct, rename="camel"):
    model_metrics: dict[str, _ModelTotals]


class CopilotAdapter(ClientAdapter):
    def __init__(self, context: Context, client: Client) -> None:
        super().__init__(context, client)
        self._session = SessionFile()
        self._totals_file = os.path.join(context.scratch, "usage.json")
        self._charges: list[Charge] = []

    def prepare_client(self, server: Server | None) -> list[str]:
        request = self.context.request
        if request.clean_home:
            isolate_copilot(request.clean_home, self.environment)
        arguments = ["--output-format=json", "--allow-tool=write"]
        if not self.has_flag("--no-ask-user"):
            arguments.append("--no-ask-user")
        # That file has the totals of the turns before too.
        if not self.has_flag("--usage-output-file") and not request.resumes:
            arguments.append(f"--usage-output-file={self._totals_file}")
        if not self.has_flag(*_SESSION_FLAGS):
            session_id = self.recording.session_id = request.resumes or str(uuid.uuid4())
            arguments.append(f"--session-id={session_id}")
            home = find_copilot_home(self.environment)
            self._session.look_for(home, "session-state/{}/events.jsonl", session_id)
            self._session.skip_lines()
        if server:
            entry = {
                "type": "local",
                "command": server.command,
                "args": server.args,
                "tools": ["*"],
                "timeout": server.seconds * 1000,
            }
            config = json.dumps({"mcpServers": {SERVER: entry}})
            arguments += [f"--additional-mcp-config={config}", f"--allow-tool={SERVER}"]
        return [*arguments, f"--deny-tool={SERVER}({WITHHELD_TOOL})"]

    def read_event(self, kind: str, event: Json) -> None:
        match kind:
            case "session.mcp_server_status_changed":
                data = _decode_data(event)
                self.note_server_status(data.server_name, data.status)
            case "assistant.message":
                self._read_reply(_decode_data(event))
            case "tool.execution_complete":
                self._read_result(_decode_data(event))
            case "session.error":
                self.fail_at_api(_decode_data(event).message)
            case "result":
                self.has_ended = True

    def read_files(self) -> None:
        for line in self._session.read_lines():
            self.read_json_line(line, self._read_saved)

    def conclude(self, ended: Exit) -> Conclusion:
        with suppress(ValueError, ValidationError):  # It writes none if it is killed.
            totals = decode(read_json_file(self._totals_file), _Totals)
            charges = [
                Charge(model, part.usage.to_usage(), calls=part.requests.count)
                for model, part in totals.model_metrics.items()
            ]
            self.recording.set_total_usage(charges or self._charges)
        return super().conclude(ended)

    def _read_saved(self, kind: str, event: Json) -> None:
        if kind == "session.start":
            self.recording.version = _decode_data(event).copilot_version
        elif kind == "session.usage_record":
            usage = _decode_data(event).usage
            self._charges.append(Charge(usage.model, usage.to_usage()))
            self.recording.set_total_usage(self._charges)

    def _read_reply(self, data: _Data) -> None:
        if not self.is_hopeless:
            self.failure = None  # It has got over that.
        self.recording.model = data.model or self.recording.model
        self.recording.begin_reply()
        self.recording.add_thought(data.reasoning_text or "")
        self.recording.add_text(data.content)
        for call in data.tool_requests:
            server = call.mcp_server_name
            kind = ToolKind.MCP if server else _KINDS.get(call.name)
            skill = find_text(call.arguments, "skill") if kind == ToolKind.SKILL else None
            self.recording.add_call(
                call.tool_call_id, call.name, call.arguments, kind, skill=skill, server=server
            )

    def _read_result(self, data: _Data) -> None:
        error = data.error if isinstance(data.error, _Result) else _Result(message=data.error or "")
        is_error = not data.success or bool(data.shell_execution.exit_code)
        text = error.message or data.result.content
        self.recording.add_result(data.tool_call_id, text, is_error=is_error)
        call = self.recording.find_call(data.tool_call_id)
        if call and error.code == "denied" and error.message.startswith(_NOBODY_TO_ASK):
            self.deny(call, *self._list_remedies(call), ["--allow-all"])

    def _list_remedies(self, call: ToolCall) -> list[list[str]]:
        """List what may be lacking, the least first. Copilot does not say which it was."""
        folder = self.find_outside_folder(find_file(call))
        server = find_text(call.extra, "server")
        if server:
            return [["--allow-tool", server]]
        if call.kind == ToolKind.SHELL:
            return [["--allow-tool", "shell"], ["--allow-all-paths"], ["--allow-all-urls"]]
        if "url" in call.arguments:
            return [["--allow-all-urls"]]
        return [["--add-dir", folder]] if folder else []


def _decode_data(event: Json) -> _Data:
    return decode(event.get("data"), _Data)
