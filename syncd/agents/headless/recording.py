"""Gathers what an adapter reads, tells the caller of it at once, and makes it a trajectory."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from syncd.agents.headless.bill import Bill, Charge, add_up
from syncd.agents.headless.cleaning import Cleaner
from syncd.agents.headless.conversation import ConversationEvent, Denial
from syncd.core.formats.atif import (
    VERSION,
    AgentInfo,
    Observation,
    Step,
    ToolCall,
    ToolKind,
    ToolResult,
    Trajectory,
)
from syncd.core.render.trajectories import summarize_call
from syncd.effects.prices import Usage

_DENIALS_COMPARED = 100  # To compare with all would be slow for an agent that loops.
_ITEM_SIZE = 300  # About what a step, a call or a result takes in the file, besides its text.


def _format_now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass
class _Reply:
    """One reply of the model, which becomes a step."""

    time: str = field(default_factory=_format_now)
    texts: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    calls: dict[str, ToolCall] = field(default_factory=dict)
    results: list[ToolResult] = field(default_factory=list)
    charge: Charge | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.texts or self.thoughts or self.calls or self.charge)


class Recording:
    """One conversation, so far. An adapter gives it texts as they were printed."""

    def __init__(
        self, cleaner: Cleaner, listener: Callable[[ConversationEvent], None] | None
    ) -> None:
        self.cleaner = cleaner
        self.session_id: str | None = None
        self.version: str | None = None
        self.model: str | None = None
        self.denials: list[Denial] = []
        self.calls: list[ToolCall] = []
        self.unread_lines = 0
        self.size = 0  # About what the trajectory takes, in characters.
        self._listener = listener
        self._start_time = _format_now()
        self._replies: dict[Hashable, _Reply] = {}
        self._reply = _Reply()
        self._reply_by_call: dict[str, _Reply] = {}
        self._totals: list[Charge] | None = None
        self._bill: Bill | None = None

    @property
    def has_replies(self) -> bool:
        """Whether the model has said or called anything."""
        return any(reply.texts or reply.calls for reply in self._replies.values())

    @property
    def last_words(self) -> str:
        texts = [reply.texts[-1] for reply in self._replies.values() if reply.texts]
        return texts[-1] if texts else ""

    def begin_reply(self, key: Hashable | None = None) -> None:
        """Have what follows go to the reply with this key, or with none to a new one."""
        if key is None:
            key = object()
        self._reply = self._replies.setdefault(key, _Reply())
        self.size += _ITEM_SIZE

    def begin_reply_if_answered(self) -> None:
        """Begin a reply if the last has a result or a charge. Some clients mark no end of one."""
        if self._reply.results or self._reply.charge or not self._replies:
            self.begin_reply()

    def add_text(self, text: str) -> None:
        if text.strip():
            text = self._keep_text(text)
            self._find_reply().texts.append(text)
            self.tell(ConversationEvent("text", self.cleaner.clean_line(text)))

    def add_thought(self, text: str) -> None:
        if text.strip():
            self._find_reply().thoughts.append(self._keep_text(text))

    def add_call(
        self, call_id: str, name: str, arguments: Any, kind: ToolKind | None, **facts: Any
    ) -> None:
        """Add a call of a tool, unless it is known already. `facts` go under its `extra`."""
        if self.find_call(call_id):
            return
        if not isinstance(arguments, dict):
            arguments = {} if arguments is None else {"input": arguments}
        facts["kind"] = kind.value if kind else None
        extra = {key: value for key, value in facts.items() if value is not None}
        call = ToolCall(
            tool_call_id=self._keep_text(call_id),
            function_name=self._keep_text(name),
            arguments=self.cleaner.clean_value(arguments),
            extra=self.cleaner.clean_value(extra) or None,
        )
        self.size += len(json.dumps([call.arguments, call.extra]))
        reply = self._find_reply()
        reply.calls[call_id] = call
        self.calls.append(call)
        self._reply_by_call[call_id] = reply
        self.tell(ConversationEvent("call", summarize_call(call), call))

    def find_call(self, call_id: str) -> ToolCall | None:
        reply = self._reply_by_call.get(call_id)
        return reply.calls[call_id] if reply else None

    def add_result(self, call_id: str, content: str, *, is_error: bool) -> None:
        call = self.find_call(call_id)
        if call is None:  # The line that had the call was lost.
            self.unread_lines += 1
            return
        content = self._keep_text(content)
        extra = {"is_error": True} if is_error else None
        result = ToolResult(call.tool_call_id, content, extra=extra)
        self._reply_by_call[call_id].results.append(result)
        self.tell(ConversationEvent("result", self.cleaner.clean_line(content), call))

    def add_denial(self, tool: str, detail: str, *args: str) -> None:
        clean_line = self.cleaner.clean_line
        cleaned_args = tuple(map(self._keep_text, args))
        denial = Denial(clean_line(tool), clean_line(detail), cleaned_args)
        if denial not in self.denials[-_DENIALS_COMPARED:]:
            self.denials.append(denial)

    def update_reply_usage(self, charge: Charge) -> None:
        """Say what the present reply used. A client may say so again as the counts grow."""
        reply = self._find_reply()
        if reply.charge:
            charge = charge._replace(usage=Usage(*map(max, charge.usage, reply.charge.usage)))
        reply.charge = charge
        self._bill = None

    def add_model_call(self, charge: Charge) -> None:
        """Count one more call of the model. It goes to the present reply, if that has had none."""
        if self._find_reply().charge:
            self.begin_reply()
        self.update_reply_usage(charge)

    def set_total_usage(self, charges: list[Charge]) -> None:
        """Say what the whole conversation has used. It counts in place of its replies' sum."""
        self._totals = charges
        self._bill = None

    def count_replies(self) -> int:
        return sum(not reply.is_empty for reply in self._replies.values())

    def add_up(self) -> Bill:
        if self._bill is None:
            charges = [reply.charge for reply in self._replies.values() if reply.charge]
            self._bill = add_up(self._totals or charges)
        return self._bill

    def tell(self, event: ConversationEvent) -> None:
        if self._listener:
            self._listener(event)

    def build_trajectory(self, agent_name: str, prompt: str) -> Trajectory:
        clean = self.cleaner.clean_value
        steps = [Step(1, "user", clean(prompt), timestamp=self._start_time)]
        for reply in self._replies.values():
            if not reply.is_empty:
                steps.append(self._build_step(len(steps) + 1, reply))
        return Trajectory(
            schema_version=VERSION,
            session_id=clean(self.session_id),
            agent=AgentInfo(agent_name, clean(self.version or "unknown"), clean(self.model)),
            steps=steps,
            final_metrics=self.add_up().to_metrics(len(steps)),
            extra={"unread_lines": self.unread_lines} if self.unread_lines else None,
        )

    def _build_step(self, number: int, reply: _Reply) -> Step:
        charge = reply.charge
        return Step(
            step_id=number,
            source="agent",
            message="\n\n".join(reply.texts),
            timestamp=reply.time,
            model_name=self.cleaner.clean_value(charge.model) if charge else None,
            reasoning_content="\n\n".join(reply.thoughts) or None,
            tool_calls=list(reply.calls.values()) or None,
            observation=Observation(reply.results) if reply.results else None,
            metrics=charge.to_metrics() if charge else None,
        )

    def _find_reply(self) -> _Reply:
        if not self._replies:
            self.begin_reply()
        return self._reply

    def _keep_text(self, text: str) -> str:
        text = self.cleaner.clean_text(text)
        self.size += len(text) + _ITEM_SIZE
        return text
