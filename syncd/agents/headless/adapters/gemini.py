"""Gemini CLI, as `gemini --output-format stream-json`."""

import os
from typing import Any

from msgspec import Struct, field

from syncd.agents.headless.adapters.adapter import Context, Exit
from syncd.agents.headless.adapters.client import ClientAdapter, decode, find_file, find_text
from syncd.agents.headless.adapters.gemini_home import build_home
from syncd.agents.headless.bill import Charge
from syncd.agents.headless.conversation import Conclusion, Ending
from syncd.agents.headless.server import Server
from syncd.agents.headless.side_files import SessionFile
from syncd.agents.headless.versions import find_version
from syncd.core.formats.atif import Json, Tokens, ToolCall, ToolKind
from syncd.effects.prices import Usage
from syncd.effects.trust import Client

_KINDS = {
    **dict.fromkeys(("read_file", "read_many_files"), ToolKind.READ),
    **dict.fromkeys(("replace", "write_file"), ToolKind.EDIT),
    **dict.fromkeys(("glob", "grep_search", "list_directory"), ToolKind.SEARCH),
    "run_shell_command": ToolKind.SHELL,
    "activate_skill": ToolKind.SKILL,
}
# With nobody to ask, it hides the tools of these kinds unless they are allowed.
_HIDDEN_KINDS = (ToolKind.SHELL, ToolKind.EDIT, ToolKind.SKILL)
_DENIED = "Tool execution denied by policy."
_YOLO = ("--approval-mode", "yolo")
_UNTRUSTED_EXIT = 55


class _Error(Struct):
    type: str = ""
    message: str = ""


class _ModelStats(Struct):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    total_tokens: Tokens = 0
    cached: Tokens = 0

    def to_usage(self) -> Usage:
        # Only the total has the tokens of its thinking.
        completion = max(self.output_tokens, self.total_tokens - self.input_tokens)
        return Usage(self.input_tokens, completion, self.cached)


class _Stats(_ModelStats):
    models: dict[str, _ModelStats] = {}


class _Event(Struct):
    session_id: str = ""
    model: str | None = None
    role: str = ""
    content: str = ""
    tool_name: str = ""
    tool_id: str = ""
    parameters: Any = None
    status: str = ""
    output: str | None = None
    message: str = ""
    error: _Error = field(default_factory=_Error)
    stats: _Stats = field(default_factory=_Stats)


class _Tokens(Struct):
    input: Tokens = 0
    output: Tokens = 0
    cached: Tokens = 0
    thoughts: Tokens = 0


class _Saved(Struct):
    """A reply in the session's file, which has its tokens long before the stream does."""

    id: str
    model: str | None = None
    tokens: _Tokens | None = None


class GeminiAdapter(ClientAdapter):
    def __init__(self, context: Context, client: Client) -> None:
        super().__init__(context, client)
        self._home = context.request.clean_home or os.path.join(context.scratch, "home")
        self._session = SessionFile()
        self._pieces: list[str] = []  # Of a text. A secret may lie across two of them.
        self._charges: dict[str, Charge] = {}
        self._last_error = ""

    def prepare_client(self, server: Server | None) -> list[str]:
        self.recording.version = find_version("gemini")
        arguments = ["--output-format=stream-json"]
        if not self.has_flag("--approval-mode", "--yolo", "-y"):
            arguments.append("--approval-mode=auto_edit")
        if self.context.request.resumes:
            arguments.append(f"--resume={self.context.request.resumes}")
        self.environment |= build_home(self._home, self.context.request, server, self.environment)
        return arguments

    def read_event(self, kind: str, fields: Json) -> None:
        event = decode(fields, _Event)
        if kind == "message" and event.role == "assistant":
            self._pieces.append(event.content)
            return
        self._end_text()
        if kind == "init":
            self.recording.session_id = event.session_id
            self.recording.model = event.model
            pattern = ".gemini/tmp/*/chats/session-*-{}.jsonl"
            self._session.look_for(self._home, pattern, event.session_id[:8])
        elif kind == "tool_use":
            self._add_call(event)
        elif kind == "tool_result":
            self._add_result(event)
        elif kind == "error":
            self._last_error = event.message
        elif kind == "result":
            self._read_ending(event)

    def read_files(self) -> None:
        for line in self._session.read_lines():
            self.read_json_line(line, self._read_saved)

    def conclude(self, ended: Exit) -> Conclusion:
        self._end_text()
        if ended.code == _UNTRUSTED_EXIT:
            self.recording.add_denial("this folder", "it is not a trusted one", "--skip-trust")
        return super().conclude(ended)

    def _end_text(self) -> None:
        if self._pieces:
            self.recording.begin_reply_if_answered()
            self.recording.add_text("".join(self._pieces))
            self._pieces = []

    def _add_call(self, event: _Event) -> None:
        name = event.tool_name
        kind = ToolKind.MCP if name.startswith("mcp_") else _KINDS.get(name)
        skill = find_text(event.parameters, "name") if kind == ToolKind.SKILL else None
        self.recording.begin_reply_if_answered()
        self.recording.add_call(event.tool_id, name, event.parameters, kind, skill=skill)

    def _add_result(self, event: _Event) -> None:
        text = event.error.message or event.output or ""
        self.recording.add_result(event.tool_id, text, is_error=event.status == "error")
        call = self.recording.find_call(event.tool_id)
        if call and event.status == "error":
            self._look_for_denial(call, event.error)

    def _look_for_denial(self, call: ToolCall, error: _Error) -> None:
        is_hidden = error.type == "tool_not_registered" and call.kind in _HIDDEN_KINDS
        # A rule of the user's has the same words as a command that Gemini takes for risky.
        is_yolo = self.has_flag("--yolo", "-y") or self.has_args(_YOLO)
        if not is_yolo and (is_hidden or error.message == _DENIED):
            self.deny(call, ("--allowed-tools", call.function_name), _YOLO)
        elif "Path not in workspace" in error.message:
            folder = self.find_outside_folder(find_file(call))
            if folder:
                self.deny(call, ("--include-directories", folder))

    def _read_saved(self, kind: str, record: Json) -> None:
        if kind != "gemini" or self.has_ended:
            return
        saved = decode(record, _Saved)
        tokens = saved.tokens
        if tokens:  # A reply is saved again whenever it gains something.
            usage = Usage(tokens.input, tokens.output + tokens.thoughts, tokens.cached)
            self._charges[saved.id] = Charge(saved.model, usage)
            self.recording.set_total_usage(list(self._charges.values()))

    def _read_ending(self, event: _Event) -> None:
        self.has_ended = True
        replies = self.recording.count_replies()
        stats = event.stats.models or {self.recording.model or "": event.stats}
        charges = [Charge(model, part.to_usage(), calls=replies) for model, part in stats.items()]
        if any(any(charge.usage) for charge in charges):
            self.recording.set_total_usage(charges)
        if event.status == "success":
            return
        reason = event.error.message or self._last_error
        if "API Error" in reason or not self.recording.has_replies:
            self.fail_at_api(reason)
        else:
            self.failure = Conclusion(Ending.FAILED, f"gemini gave up: {reason}")
