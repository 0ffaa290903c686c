"""Claude Code, as `claude --print --output-format stream-json`."""

import json
import re
from typing import Any

from msgspec import Struct, field

from syncd.agents.guard.hooks import SPEAKER
from syncd.agents.headless.adapters.adapter import Context
from syncd.agents.headless.adapters.client import (
    Block,
    ClientAdapter,
    decode,
    find_file,
    find_text,
    join_blocks,
)
from syncd.agents.headless.bill import Charge
from syncd.agents.headless.clean_home import isolate_claude
from syncd.agents.headless.conversation import Conclusion, Ending
from syncd.agents.headless.server import SERVER, WITHHELD_TOOL, Server
from syncd.core.formats.atif import Dollars, Json, Tokens, ToolKind
from syncd.effects.commands import Launch
from syncd.effects.prices import Usage
from syncd.effects.trust import Client

_KINDS = {
    **dict.fromkeys(("Bash", "PowerShell"), ToolKind.SHELL),
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit", "Write"), ToolKind.EDIT),
    **dict.fromkeys(("Glob", "Grep"), ToolKind.SEARCH),
    "Read": ToolKind.READ,
    "Skill": ToolKind.SKILL,
}
# Someone meant these denials, and the agent is told why. Older versions say so only in words.
_MEANT_REASONS = ("hook", "rule")
_MEANT_WORDS = re.compile(rf"PreToolUse:|{SPEAKER}|\APermission to use (?s:.*) has been denied\.\Z")
_LONGEST_REASON = 20_000
_MADE_UP_MODEL = "<synthetic>"  # It speaks for the client itself, as to tell of an error.


class _Usage(Struct):
    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    cache_read_input_tokens: Tokens | None = None
    cache_creation_input_tokens: Tokens | None = None

    def to_usage(self) -> Usage:
        read = self.cache_read_input_tokens or 0
        written = self.cache_creation_input_tokens or 0
        prompt = (self.input_tokens or 0) + read + written
        return Usage(prompt, self.output_tokens or 0, read, written)


class _ModelUsage(_Usage, rename="camel"):
    # msgspec renames only the fields that a class declares itself.
    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    cache_read_input_tokens: Tokens | None = None
    cache_creation_input_tokens: Tokens | None = None


class _Content(Struct):
    type: str
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: str | list[Block] | None = None
    is_error: bool | None = None


class _Message(Struct):
    id: str | None = None
    model: str | None = None
    content: list[_Content] | str = ""
    usage: _Usage = field(default_factory=_Usage)

    @property
    def blocks(self) -> list[_Content]:
        return [] if isinstance(self.content, str) else self.content


class _Decision(Struct):
    reason_type: str | None = None


class _ResultFacts(Struct):
    id: str = ""
    permission_decision: _Decision = field(default_factory=_Decision)


class _Said(Struct):
    message: _Message
    parent_tool_use_id: str | None = None  # It has one if a subagent speaks.
    tool_result_meta: list[_ResultFacts] = []


class _Delta(Struct):
    type: str
    message: _Message | None = None
    usage: _Usage = field(default_factory=_Usage)


class _Streamed(Struct):
    event: _Delta
    parent_tool_use_id: str | None = None


class _ServerStatus(Struct):
    name: str
    status: str = ""


class _System(Struct):
    subtype: str = ""
    session_id: str | None = None
    model: str | None = None
    claude_code_version: str | None = None
    mcp_servers: list[_ServerStatus] = []
    tool_use_id: str = ""
    decision_reason_type: str | None = None
    message: Any = ""
    error: Any = ""
    error_status: int | None = None
    attempt: int = 0


class _Denied(Struct):
    tool_name: str
    tool_use_id: str = ""
    tool_input: Any = None


class _Result(Struct):
    subtype: str = "success"
    is_error: bool = False
    result: str | None = None
    errors: list[str] = []
    total_cost_usd: Dollars | None = None
    usage: _Usage = field(default_factory=_Usage)
    model_usage: dict[str, _ModelUsage] = field(default_factory=dict, name="modelUsage")
    permission_denials: list[_Denied] = []


class ClaudeAdapter(ClientAdapter):
    def __init__(self, context: Context, client: Client) -> None:
        super().__init__(context, client)
        self._streaming: dict[str | None, _Message] = {}  # By the call that began the subagent.
        self._explained_denials: set[str] = set()

    def prepare(self) -> Launch:
        launch = super().prepare()
        home = self.context.request.clean_home
        return isolate_claude(home, launch) if home else launch

    def prepare_client(self, server: Server | None) -> list[str]:
        # Only the partial messages tell how long a reply was, before the conversation is over.
        arguments = ["--print", "--output-format=stream-json", "--verbose"]
        arguments.append("--include-partial-messages")
        if server:
            entry = {"command": server.command, "args": server.args, "alwaysLoad": True}
            arguments += ["--mcp-config", json.dumps({"mcpServers": {SERVER: entry}})]
            arguments += ["--allowedTools", f"mcp__{SERVER}"]
        arguments += ["--disallowedTools", f"mcp__{SERVER}__{WITHHELD_TOOL}"]
        if not self.has_flag("--permission-mode", "--dangerously-skip-permissions"):
            arguments.append("--permission-mode=acceptEdits")
        request = self.context.request
        if request.clean_home:
            arguments.append("--allowedTools=Skill")
        if request.resumes:
            arguments.append(f"--resume={request.resumes}")
        limit = request.max_cost
        if limit and not self.has_flag("--max-budget-usd"):  # It knows newer prices than syncd.
            arguments.append(f"--max-budget-usd={limit:.10f}")
        return arguments

    def read_event(self, kind: str, event: Json) -> None:
        match kind:
            case "system":
                self._read_system(decode(event, _System))
            case "stream_event":
                self._read_delta(decode(event, _Streamed))
            case "assistant":
                self._read_reply(decode(event, _Said))
            case "user":
                self._read_results(decode(event, _Said))
            case "result":
                self._read_ending(decode(event, _Result))

    def _read_system(self, event: _System) -> None:
        if event.subtype == "init":
            self.recording.session_id = event.session_id
            self.recording.version = event.claude_code_version
            self.recording.model = event.model
            statuses = {server.name: server.status for server in event.mcp_servers}
            self.note_server_status(SERVER, statuses.get(SERVER, ""))
        elif event.subtype == "permission_denied":
            if _MEANT_WORDS.search(str(event.message)[:_LONGEST_REASON]):
                self._explained_denials.add(event.tool_use_id)
            self._explain_denial(event.tool_use_id, event.decision_reason_type)
        elif event.subtype == "api_retry" and event.error_status == 401 and event.attempt > 1:
            self.fail_at_api("its API does not accept its key or its login (HTTP 401)")
            self.is_hopeless = True  # It would go on trying for minutes.
        elif event.subtype == "api_retry":
            status = f"HTTP {event.error_status}" if event.error_status else "no connection"
            self.note_retry(f"{status} ({event.error})")

    def _read_delta(self, streamed: _Streamed) -> None:
        delta = streamed.event
        if delta.type == "message_start" and delta.message:
            self._streaming[streamed.parent_tool_use_id] = delta.message
        elif delta.type == "message_delta" and streamed.parent_tool_use_id in self._streaming:
            message = self._streaming[streamed.parent_tool_use_id]
            # Each count is the latest for the whole message, and may be left out.
            counts = map(max, message.usage.to_usage(), delta.usage.to_usage())
            self.recording.begin_reply(message.id)
            self.recording.update_reply_usage(Charge(message.model, Usage(*counts)))

    def _read_reply(self, said: _Said) -> None:
        message = said.message
        if message.model == _MADE_UP_MODEL:
            return
        self.has_ended = False  # Work in the background may begin another turn.
        self.recording.begin_reply(message.id)
        self.recording.update_reply_usage(Charge(message.model, message.usage.to_usage()))
        for block in message.blocks:
            self.recording.add_text(block.text)
            self.recording.add_thought(block.thinking)
            if block.type == "tool_use":
                self._add_call(block.id, block.name, block.input, said.parent_tool_use_id)

    def _add_call(self, call_id: str, name: str, arguments: Any, parent: str | None) -> None:
        kind = ToolKind.MCP if name.startswith("mcp__") else _KINDS.get(name)
        skill = find_text(arguments, "skill") if kind == ToolKind.SKILL else None
        self.recording.add_call(call_id, name, arguments, kind, skill=skill, parent_call=parent)

    def _read_results(self, said: _Said) -> None:
        for facts in said.tool_result_meta:
            if facts.permission_decision.reason_type in _MEANT_REASONS:
                self._explained_denials.add(facts.id)
        for block in said.message.blocks:
            if block.type == "tool_result":
                text = join_blocks(block.content)
                self.recording.add_result(block.tool_use_id, text, is_error=bool(block.is_error))
                if block.is_error and _MEANT_WORDS.search(text[:_LONGEST_REASON]):
                    self._explained_denials.add(block.tool_use_id)

    def _read_ending(self, result: _Result) -> None:
        self.has_ended = True
        usage = Usage()
        for part in result.model_usage.values() or [result.usage]:
            usage = usage.plus(part.to_usage())
        # The totals of a session that was resumed have the turns before too.
        if result.total_cost_usd and not self.context.request.resumes:
            charge = Charge(self.recording.model, usage, result.total_cost_usd)
            self.recording.set_total_usage([charge])
        for denied in result.permission_denials:
            self._add_call(denied.tool_use_id, denied.tool_name, denied.tool_input, None)
            self._explain_denial(denied.tool_use_id, None)

        reason = result.result or "; ".join(result.errors) or result.subtype
        if result.subtype == "error_max_budget_usd":
            problem = "claude has reached its limit on cost"
            self.failure = Conclusion(Ending.OVER_BUDGET, problem, "raise the limit on cost")
        elif result.subtype != "success":
            self.failure = Conclusion(Ending.FAILED, f"claude gave up: {reason}")
        elif result.is_error:
            self.fail_at_api(reason)
        elif not self.recording.last_words:
            self.recording.add_text(result.result or "")

    def _explain_denial(self, call_id: str, reason: str | None) -> None:
        call = self.recording.find_call(call_id)
        if call is None or call_id in self._explained_denials:
            return
        self._explained_denials.add(call_id)
        if reason in _MEANT_REASONS:
            return
        if reason == "safetyCheck":  # Such as an edit of its own settings. No rule allows that.
            self.deny(call)
            return
        remedies = [("--allowedTools", call.function_name)]
        folder = self.find_outside_folder(find_file(call))
        if folder:
            remedies.insert(0, ("--add-dir", folder))
        self.deny(call, *remedies)
