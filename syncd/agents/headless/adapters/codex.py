"""Codex, as `codex exec --json`.

Its stream names no model, counts tokens only at the end, and leaves out a call that its sandbox or
a hook stopped. So the steps come from the session's own file, and from the stream if there is none.
"""

import json
from typing import Any

from msgspec import Struct, field

from syncd.agents.headless.adapters.adapter import Context
from syncd.agents.headless.adapters.client import ClientAdapter, decode
from syncd.agents.headless.adapters.codex_steps import CodexSteps, Item, TokenUsage
from syncd.agents.headless.bill import Charge
from syncd.agents.headless.clean_home import isolate_codex
from syncd.agents.headless.server import SERVER, WITHHELD_TOOL, Server, list_plain_variables
from syncd.agents.headless.side_files import SessionFile
from syncd.agents.homes import find_codex_home
from syncd.core.formats.atif import Json
from syncd.effects.commands import Launch
from syncd.effects.trust import Client

_SANDBOX_FLAGS = (
    "--sandbox",
    "-s",
    "--approve-for-me",
    "--dangerously-bypass-approvals-and-sandbox",
    "--full-auto",
    "--yolo",
)
_SANDBOX_KEYS = ("sandbox_mode", "default_permissions")
_STARTUP_SECONDS = 60


class _Error(Struct):
    message: str = ""


class _Event(Struct):
    thread_id: str = ""
    item: Item | None = None
    usage: TokenUsage = field(default_factory=TokenUsage)
    error: _Error = field(default_factory=_Error)


class CodexAdapter(ClientAdapter):
    def __init__(self, context: Context, client: Client) -> None:
        super().__init__(context, client)
        self._steps = CodexSteps(self)
        self._session = SessionFile()

    def prepare(self) -> Launch:
        launch = super().prepare()
        session = self.context.request.resumes
        if session is None:
            return launch
        self._find_session(session)
        self._steps.has_session = self._session.skip_lines()
        # It is a subcommand, so it comes after every flag.
        return launch._replace(arguments=[*launch.arguments, "resume", session, "-"])

    def prepare_client(self, server: Server | None) -> list[str]:
        if self.context.request.clean_home:
            isolate_codex(self.context.request.clean_home, self.environment)
        arguments = ["exec"]
        if not self.has_flag("--json"):
            arguments.append("--json")
        sets_sandbox = any(key in word for word in self.client.args for key in _SANDBOX_KEYS)
        if not sets_sandbox and not self.has_flag(*_SANDBOX_FLAGS):
            arguments.append("--sandbox=workspace-write")
        if server:
            for key, value in self._describe_server(server).items():
                setting = f"mcp_servers.{SERVER}.{key}={json.dumps(value, ensure_ascii=False)}"
                arguments += ["-c", setting]
        return arguments

    def _describe_server(self, server: Server) -> dict[str, Any]:
        return {
            "command": server.command,
            "args": server.args,
            "env_vars": sorted({*server.variables, *list_plain_variables(self.environment)}),
            "enabled": True,
            "required": True,  # Otherwise Codex waits only a second for it.
            "startup_timeout_sec": _STARTUP_SECONDS,
            "tool_timeout_sec": server.seconds,
            "default_tools_approval_mode": "approve",
            "disabled_tools": [WITHHELD_TOOL],
        }

    def read_event(self, kind: str, event: Json) -> None:
        if kind == "thread.started":
            self._find_session(decode(event, _Event).thread_id)
        elif kind.startswith("item."):
            self._read_item(decode(event, _Event).item, is_done=kind == "item.completed")
        elif kind == "turn.completed":
            self.has_ended = True
            self._read_totals(decode(event, _Event).usage)
        elif kind == "error":
            self.read_files()
            self.note_retry(decode(event, _Error).message)
        elif kind == "turn.failed":
            self.has_ended = True
            self.fail_at_api(decode(event, _Event).error.message)

    def read_files(self) -> None:
        for line in self._session.read_lines():
            self.read_json_line(line, self._steps.read_record)

    def _find_session(self, thread_id: str) -> None:
        self.recording.session_id = thread_id
        home = find_codex_home(self.environment)
        self._session.look_for(home, "sessions/*/*/*/rollout-*-{}.jsonl", thread_id)

    def _read_item(self, item: Item | None, *, is_done: bool) -> None:
        if item is None or item.type == "error":  # Such an error is a mere warning.
            return
        self.read_files()
        if not self._steps.has_session:
            self._session.give_up()  # It would tell the same things again.
            self._steps.read_streamed_item(item, is_done=is_done)

    def _read_totals(self, usage: TokenUsage) -> None:
        self.read_files()
        if not self._steps.has_tokens:
            replies = self.recording.count_replies()
            charge = Charge(self.recording.model, usage.to_usage(), calls=replies)
            self.recording.set_total_usage([charge])
