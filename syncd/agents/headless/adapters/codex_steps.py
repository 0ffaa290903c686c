"""Reads what Codex said and called, from its session's file or from its stream."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct, field

from syncd.agents.headless.adapters.client import (
    Block,
    ClientAdapter,
    decode,
    find_text,
    join_blocks,
)
from syncd.agents.headless.bill import Charge
from syncd.core.formats.atif import Json, Tokens, ToolCall, ToolKind
from syncd.effects.prices import Usage

_KINDS = {
    **dict.fromkeys(("exec_command", "shell", "shell_command", "write_stdin"), ToolKind.SHELL),
    "apply_patch": ToolKind.EDIT,
    "view_image": ToolKind.READ,
}
# Codex has no tool for skills. It reads the file.
_SKILL_FILE = re.compile(r"\bskills/(?:[\w.-]{1,64}/){0,3}?([\w.-]{1,64})/SKILL\.md\b")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_BLOCKED_BY_HOOK = re.compile(r"[\w ]{1,20} blocked by PreToolUse hook")
# How it words a call that it did not run, for want of an approval.
_NOT_APPROVED = re.compile(
    r"approval request failed|patch rejected|approval policy is Never"
    r"|exec_command failed: .{0,60}Rejected\("
    r"|(?:Wall time: .{1,30}\nOutput:\n)?MCP tool call (?:cancelled|requires approval)"
)
_STOPPED_BY_SANDBOX = "Read-only file system"
_WRITES_TO_GIT = re.compile(
    r"\bgit (?:add|checkout|commit|merge|mv|reset|restore|rm|stash|switch)\b"
)
_MOST_FILES = 100
_NO_SANDBOX = ("--sandbox", "danger-full-access")


class TokenUsage(Struct):
    input_tokens: Tokens = 0
    cached_input_tokens: Tokens = 0
    cache_write_input_tokens: Tokens = 0
    output_tokens: Tokens = 0

    def to_usage(self) -> Usage:
        cached = (self.cached_input_tokens, self.cache_write_input_tokens)
        return Usage(self.input_tokens, self.output_tokens, *cached)


class _McpResult(Struct):
    content: list[Block] = []
    message: str = ""  # Of an error.


class _Change(Struct):
    path: str


class Item(Struct):
    """Something that Codex did. The stream and the file spell its type differently."""

    type: str
    id: str = ""
    status: str | None = None
    text: str = ""
    command: str | list[str] = ""
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: list[_Change] | Json = []
    stderr: str | None = None
    server: str = ""
    tool: str = ""
    arguments: Any = None
    result: _McpResult | None = None
    error: _McpResult | None = None


class _TokenCount(Struct):
    last_token_usage: TokenUsage
    total_token_usage: TokenUsage


class _Payload(Struct):
    """The fields of all the records of a session that are read."""

    type: str = ""
    cli_version: str | None = None
    model: str | None = None
    role: str = ""
    content: list[Block] | None = None
    summary: list[Block] | str | None = None
    call_id: str = ""
    name: str = ""
    namespace: str | None = None
    arguments: Any = None
    input: Any = None
    output: str | list[Block] | None = None
    item: Json = field(default_factory=dict)
    usage: TokenUsage | None = None
    info: _TokenCount | None = None


class CodexSteps:
    def __init__(self, adapter: ClientAdapter) -> None:
        self.has_session = False
        self.has_tokens = False
        self._adapter = adapter
        self._recording = adapter.recording
        self._total: TokenUsage | None = None
        self._failed_calls: set[str] = set()

    def read_record(self, kind: str, record: Json) -> None:
        """Read one line of the session's file."""
        if kind not in ("session_meta", "turn_context", "response_item", "event_msg"):
            return
        payload = decode(record.get("payload"), _Payload)
        if kind == "session_meta":
            self.has_session = True
            self._recording.version = payload.cli_version
        elif kind == "turn_context":
            self._recording.model = payload.model
        elif kind == "response_item":
            self._read_response(payload)
        elif payload.type == "token_count" and payload.info:
            self._read_tokens(payload.info)
        elif payload.type == "item_completed":
            self._read_completed_item(payload.item)

    def read_streamed_item(self, item: Item, *, is_done: bool) -> None:
        if not self._recording.find_call(item.id):
            self._recording.begin_reply_if_answered()
        if item.type == "agent_message" and is_done:
            self._recording.add_text(item.text)
        elif item.type == "reasoning" and is_done:
            self._recording.add_thought(item.text)
        elif self._add_item_call(item) and is_done:
            self._add_item_result(item)

    def _read_response(self, payload: _Payload) -> None:
        if payload.type.endswith("_output"):
            self._add_result(payload.call_id, join_blocks(payload.output))
        elif payload.type.endswith("_call") and payload.call_id:
            self._recording.begin_reply_if_answered()
            name = payload.name or payload.type.removesuffix("_call")
            arguments = _parse_arguments(payload.arguments) or payload.input
            self._add_call(payload.call_id, payload.namespace, name, arguments)
        elif payload.type == "reasoning":
            self._recording.begin_reply_if_answered()
            self._recording.add_thought(join_blocks(payload.summary))
        elif payload.role == "assistant":
            self._recording.begin_reply_if_answered()
            self._recording.add_text(join_blocks(payload.content))

    def _read_tokens(self, count: _TokenCount) -> None:
        if count.total_token_usage != self._total:  # It may say the same again.
            self._total = count.total_token_usage
            self.has_tokens = True
            usage = count.last_token_usage.to_usage()
            self._recording.add_model_call(Charge(self._recording.model, usage))

    def _read_completed_item(self, fields: Json) -> None:
        if fields.get("type") not in ("CommandExecution", "FileChange", "McpToolCall"):
            return
        item = decode(fields, Item)
        if self._recording.find_call(item.id):
            if item.status != "completed":
                self._failed_calls.add(item.id)
        elif self._add_item_call(item):  # A script of the model's made this call.
            self._add_item_result(item)

    def _add_item_call(self, item: Item) -> bool:
        """Add the call that an item tells of, and return whether it tells of one."""
        match item.type:
            case "command_execution" | "CommandExecution":
                command = (
                    item.command if isinstance(item.command, str) else shlex.join(item.command)
                )
                self._add_call(item.id, None, "exec_command", {"cmd": command})
            case "file_change" | "FileChange":
                files = [
                    change if isinstance(change, str) else change.path for change in item.changes
                ]
                self._add_call(item.id, None, "apply_patch", {"files": files}, files[:_MOST_FILES])
            case "mcp_tool_call" | "McpToolCall":
                self._add_call(item.id, f"mcp__{item.server}", item.tool, item.arguments)
            case _:
                return False
        return True

    def _add_item_result(self, item: Item) -> None:
        text = item.aggregated_output or item.stderr or ""
        if item.result:
            text = join_blocks(item.result.content)
        elif item.error:
            text = item.error.message
        if item.status != "completed":
            self._failed_calls.add(item.id)
        self._add_result(item.id, text, is_declined=item.status == "declined")

    def _add_call(
        self,
        call_id: str,
        namespace: str | None,
        name: str,
        arguments: Any,
        files: Sequence[str] = (),
    ) -> None:
        kind = _KINDS.get(name)
        if namespace and namespace.startswith("mcp__"):
            name = f"{namespace.removesuffix('__')}__{name}"
        if name.startswith("mcp__"):
            kind = ToolKind.MCP
        facts: Json = {}
        if kind == ToolKind.SHELL:
            match = _SKILL_FILE.search(find_text(arguments, "cmd", "command") or "")
            facts["skill"] = match[1] if match else None
        elif kind == ToolKind.EDIT:
            facts["files"] = files or _PATCHED_FILE.findall(str(arguments))[:_MOST_FILES]
        self._recording.add_call(call_id, name, arguments, kind, **facts)

    def _add_result(self, call_id: str, text: str, *, is_declined: bool = False) -> None:
        exit_code = _EXIT_CODE.search(text[:300])
        has_failed = call_id in self._failed_calls or bool(exit_code and exit_code[1] != "0")
        is_denied = is_declined or bool(_NOT_APPROVED.match(text))
        is_error = has_failed or is_denied or bool(_BLOCKED_BY_HOOK.match(text))
        self._recording.add_result(call_id, text, is_error=is_error)

        call = self._recording.find_call(call_id)
        if call is None:
            return
        is_sandboxed = call.kind == ToolKind.SHELL and not self._adapter.has_args(_NO_SANDBOX)
        if is_denied or (has_failed and is_sandboxed and _STOPPED_BY_SANDBOX in text):
            self._adapter.deny(call, *self._list_remedies(call))

    def _list_remedies(self, call: ToolCall) -> list[tuple[str, ...]]:
        if call.kind == ToolKind.MCP:
            server = call.function_name.split("__")[1]
            return [("-c", f'mcp_servers.{server}.default_tools_approval_mode="approve"')]
        remedies: list[tuple[str, ...]] = []
        if self._adapter.has_args(("--sandbox", "read-only"), ("-s", "read-only")):
            remedies.append(("--sandbox", "workspace-write"))
        # Only in the main worktree has the git directory a name that suits every clone.
        has_git_folder = os.path.isdir(os.path.join(self._adapter.context.request.folder, ".git"))
        if has_git_folder and _WRITES_TO_GIT.search(find_text(call.arguments, "cmd") or ""):
            remedies.append(("--add-dir", ".git"))
        for file in call.files:
            folder = self._adapter.find_outside_folder(file)
            if folder:
                remedies.append(("--add-dir", folder))
        return [*remedies, _NO_SANDBOX]


def _parse_arguments(arguments: Any) -> Any:
    if isinstance(arguments, str):
        with suppress(ValueError):
            return json.loads(arguments)
    return arguments
