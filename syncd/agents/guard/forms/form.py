"""What a client's form must say. Most follow Claude Code, so its way is the default."""

from collections.abc import Mapping
from typing import ClassVar

from syncd.agents.guard.events import Action, Event, Moment, SyncdCall
from syncd.agents.guard.forms.payload import Payload
from syncd.agents.guard.forms.tools import ToolReader
from syncd.base.codes import Code
from syncd.base.errors import UsageError

Reply = dict[str, object]


class Form:
    """One client's payloads and replies."""

    client: ClassVar[str]
    moments: ClassVar[Mapping[str, Moment]]  # By the client's name for each event.
    tools: ClassVar[Mapping[str, ToolReader]]  # Those that edit files or run commands.
    mcp_prefix: ClassVar[str]  # Of the names that it gives syncd's tools.
    shell_names_conversation: ClassVar[bool] = False  # In a variable of each command that it runs.

    # A reply that says "allow" would spare the agent the client's own question, so none does.
    empty_reply: ClassVar[Reply | None] = None

    def build_matcher(self, event: str) -> str | None:
        if self.moments[event] is not Moment.BEFORE_TOOL:
            return None
        return f"^({'|'.join(self.tools)}|{self.mcp_prefix}.*)$"

    def decode(self, payload: Payload, name: str | None) -> Event | None:
        """Return what a payload reports, or None if that is no business of this hook's."""
        if self.is_from_another_client(payload):
            return None
        name = name or payload.text("hook_event_name", "hookEventName")
        events = f"the events are {', '.join(self.moments)}"
        if not name:
            hint = f"run `syncd guard {self.client} EVENT`; {events}"
            raise UsageError(Code.USAGE, "the payload does not name its event", hint)
        if name not in self.moments:
            message = f"{name[:60]!r} is not an event of {self.client} that the guard acts on"
            raise UsageError(Code.USAGE, message, events)
        moment = self.moments[name]
        event = Event(
            client=self.client,
            name=name,
            moment=moment,
            conversation=payload.text("conversation_id", "session_id", "sessionId", "sessionID"),
            folder=payload.text("cwd"),
            model=payload.text("model"),
            prompt=payload.text("prompt"),
            action=self._read_action(payload) if moment is Moment.BEFORE_TOOL else None,
            is_compacted=payload.text("source") == "compact",
        )
        return self.amend(event, payload)

    def is_from_another_client(self, payload: Payload) -> bool:
        """Return whether a client that borrows this one's hooks sent it. That has its own too."""
        return False

    def amend(self, event: Event, payload: Payload) -> Event | None:
        """Add to an event what only this client says."""
        return event

    def encode(self, event: Event, words: str) -> Reply:
        if event.moment is Moment.BEFORE_TOOL:
            return self.deny(event, words)
        if event.moment is Moment.STOP:
            return self.refuse_stop(event, words)
        return self.add_context(event, words)

    def add_context(self, event: Event, text: str) -> Reply:
        return nest(event, additionalContext=text)

    def deny(self, event: Event, reason: str) -> Reply:
        return nest(event, permissionDecision="deny", permissionDecisionReason=reason)

    def refuse_stop(self, event: Event, reason: str) -> Reply:
        return {"decision": "block", "reason": reason}

    def _read_action(self, payload: Payload) -> Action | None:
        tool = payload.text("tool_name", "toolName", "tool")
        if not tool:
            raise UsageError(Code.USAGE, "the payload does not name its tool")
        key = next(filter(payload.has, ("toolArgs", "args")), "tool_input")
        arguments = payload.arguments(key)
        if tool in self.tools:
            return self.tools[tool](arguments)
        if tool.startswith(self.mcp_prefix):
            name = tool.removeprefix(self.mcp_prefix)
            return SyncdCall(name, arguments.fields, payload.text("tool_use_id"))
        return None


def nest(event: Event, **fields: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}
