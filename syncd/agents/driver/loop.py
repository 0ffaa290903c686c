"""Begins conversations, waits for them, records how each went, and keeps to the run's limits."""

import os
import re
import shutil
import sysconfig
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from syncd.agents.driver import events
from syncd.agents.driver.course import RUN_AGAIN, Course, Halt, Result, Turn
from syncd.agents.driver.last_error import take_last_error
from syncd.agents.headless.conversation import Conversation, Ending, Event, Request
from syncd.agents.headless.run import run_conversation
from syncd.agents.headless.store import store_conversation
from syncd.base.actor import acting_as
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.hints import Hint, Option
from syncd.base.replies.runs import RunConversation, RunEnding
from syncd.base.wording import clipped
from syncd.effects.runtime import Runtime
from syncd.repo.checkout import Checkout
from syncd.storage.records.summaries import identify_transcript

_TICK_SECONDS = 0.2
_LONGEST_QUOTE = 1_000
# Colours, and control characters other than tabs and line ends.
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")
# A conversation that ends in one of these ways has not had its try.
_CUT_SHORT: dict[Ending, RunEnding] = {
    Ending.DENIED: "denied",
    Ending.UNAVAILABLE: "unavailable",
    Ending.TIMED_OUT: "timeout",
}
_NOT_THE_AGENTS_FAULT = (Code.UNTRUSTED, Code.NO_JUDGE)


class Limits(NamedTuple):
    jobs: int
    max_cost: float | None
    seconds: int | None


class _Running(NamedTuple):
    turn: Turn
    future: Future[Conversation]


class Loop:
    """One run of a course. It ends, since each turn either ends the run or finishes a visit."""

    def __init__(
        self,
        checkout: Checkout,
        course: Course,
        runtime: Runtime,
        limits: Limits,
        listener: events.Listener,
    ) -> None:
        self.conversations: list[RunConversation] = []
        self._checkout = checkout
        self._course = course
        self._runtime = runtime
        self._limits = limits
        self._listener = listener
        self._started = time.monotonic()
        self._running: dict[str, _Running] = {}  # By actor, as are the costs.
        self._costs: dict[str, float] = {}
        # What the conversations' threads have to say. None means that one has ended.
        self._inbox: SimpleQueue[tuple[Turn, Event | None]] = SimpleQueue()
        self._halt: Halt | None = None

    def run(self) -> Halt:
        with ThreadPoolExecutor(self._limits.jobs) as pool:
            try:
                self._begin_turns(pool)
                while self._running:
                    if self._wait():
                        self._begin_turns(pool)
            finally:
                # Whatever went wrong, what the conversations did so far is kept.
                self._runtime.cancelled.set()
                for running in list(self._running.values()):
                    with suppress(SyncdError):
                        self._end_turn(running)
        return self._conclude()

    def _begin_turns(self, pool: ThreadPoolExecutor) -> None:
        self._enforce_limits()
        with self._halting():
            while self._halt is None and len(self._running) < self._limits.jobs:
                turn = self._course.begin_turn([each.turn for each in self._running.values()])
                if turn is None:
                    return
                self._pass_on_warnings()
                self._listener(events.Began(turn.label, turn.assignment.actor))
                future = pool.submit(self._converse, turn, self._build_request(turn))
                self._running[turn.assignment.actor] = _Running(turn, future)

    def _build_request(self, turn: Turn) -> Request:
        max_cost = self._limits.max_cost
        return Request(
            prompt=turn.prompt,
            folder=turn.folder,
            root=self._checkout.location.top,
            variables=turn.assignment.to_variables() | _put_syncd_on_path(),
            max_cost=None if max_cost is None else max_cost - sum(self._costs.values()),
            on_event=lambda event: self._inbox.put((turn, event)),
        )

    def _converse(self, turn: Turn, request: Request) -> Conversation:
        try:
            return run_conversation(self._runtime, turn.agent, request)
        finally:
            self._inbox.put((turn, None))

    def _wait(self) -> bool:
        """Wait a moment for news of a conversation, and return whether one has ended."""
        self._enforce_limits()
        for running in self._running.values():
            self._course.keep_open(running.turn)
        try:
            turn, event = self._inbox.get(timeout=_TICK_SECONDS)
        except Empty:
            self._listener(events.Tick())
            return False

        if event is None:
            self._end_turn(self._running[turn.assignment.actor])
        elif event.cost is not None:
            self._costs[turn.assignment.actor] = event.cost
        elif event.kind in ("call", "text"):
            self._listener(events.Acted(turn.label, event.summary))
        return event is None

    def _enforce_limits(self) -> None:
        _, max_cost, seconds = self._limits
        if seconds is not None and time.monotonic() - self._started >= seconds:
            why = f"the run has had its {seconds:,} s"
            self._stop_after_these(Halt("timeout", why, f"{RUN_AGAIN} to go on"))
            self._runtime.cancelled.set()
        if max_cost is not None and sum(self._costs.values()) >= max_cost:
            self._stop_after_these(self._explain_overspending())
            self._runtime.cancelled.set()

    def _explain_overspending(self) -> Halt:
        why = Hint("the run has reached ", Option("max_cost", f"{self._limits.max_cost:g}"))
        return Halt("max-cost", str(why), f"{RUN_AGAIN} to spend as much once more")

    def _end_turn(self, running: _Running) -> None:
        turn = running.turn
        actor = turn.assignment.actor
        running.future.exception()  # It stays listed until here, in case of Ctrl-C.
        del self._running[actor]
        with self._halting(), acting_as(actor):
            conversation = running.future.result()
            with self._checkout.journal() as journal:
                reference = store_conversation(journal, actor, conversation)
            summary = RunConversation(
                step=turn.label,
                actor=actor,
                outcome=None,
                seconds=conversation.duration_ms / 1000,
                cost=conversation.cost,
                cost_estimated=conversation.is_cost_estimated,
                transcript=identify_transcript(reference),
            )
            self.conversations.append(summary)
            self._costs[actor] = conversation.cost or self._costs.get(actor, 0)
            result = self._settle_visit(turn, conversation)
            summary["outcome"] = result.outcome
            self._listener(events.Ended(summary, result.words))
            self._require_known_cost(turn, conversation)
        self._pass_on_warnings()

    def _settle_visit(self, turn: Turn, conversation: Conversation) -> Result:
        error = take_last_error(self._checkout.location, turn.assignment)
        result = self._course.find_result(turn)
        halt = self._explain_cut(turn, conversation)
        if result is None and halt is None:
            halt = _explain_broken_report(turn, error)
        if halt and conversation.ending != Ending.CANCELLED:
            self._stop_after_these(halt)

        if result and result.outcome is None:
            # No retry was used, so to go on might never end.
            self._stop_after_these(Halt("stopped", f"{turn.label} was {result.words}", RUN_AGAIN))
        if result:
            self._course.close_turn(turn)
            return result
        if halt:
            self._course.abandon_turn(turn, halt.why)
            return Result(None, "cut short, and no retry was used")
        self._course.fail_turn(turn, _explain_silence(conversation, error))
        return Result("failure", "failed, as the agent ended without a report")

    def _explain_cut(self, turn: Turn, conversation: Conversation) -> Halt | None:
        if conversation.ending == Ending.CANCELLED:
            return self._halt or Halt("stopped", "the run was interrupted", RUN_AGAIN)
        if conversation.ending == Ending.OVER_BUDGET:
            return self._explain_overspending()
        if conversation.ending in _CUT_SHORT:
            hint = f"{conversation.hint}; then {RUN_AGAIN}" if conversation.hint else RUN_AGAIN
            why = f"at {turn.label}, {conversation.problem}"
            return Halt(_CUT_SHORT[conversation.ending], why, hint)
        return None

    def _require_known_cost(self, turn: Turn, conversation: Conversation) -> None:
        if conversation.cost is None and self._limits.max_cost is not None:
            option = Option("max_cost")
            why = f"what {turn.agent.name} costs is unknown, so {option} cannot be kept to"
            hint = Hint(f"{RUN_AGAIN} without it; ", Option("timeout"), " limits any agent")
            raise Halt("unknown-cost", why, hint)

    def _conclude(self) -> Halt:
        """Return why the run ended. Where the walk stands counts for more than a limit."""
        earlier = self._halt
        self._halt = None
        with self._halting():
            self._halt = self._course.conclude()
        halt = self._halt or earlier or Halt("waiting", "the rest is with others", RUN_AGAIN)
        if earlier and halt is not earlier and earlier.ending in ("denied", "unavailable"):
            self._checkout.warn(earlier.why)
        self._pass_on_warnings()
        return halt

    @contextmanager
    def _halting(self) -> Iterator[None]:
        """Let what ends the run wait for the conversations that are under way."""
        try:
            yield
        except Halt as halt:
            self._stop_after_these(halt)
        except Refusal as refusal:
            hint = Hint(refusal.remedy, f"; then {RUN_AGAIN}")
            self._stop_after_these(Halt("refused", refusal.message, hint))

    def _stop_after_these(self, halt: Halt) -> None:
        self._halt = self._halt or halt

    def _pass_on_warnings(self) -> None:
        for warning in self._checkout.warnings:
            self._listener(events.Warned(warning))


def _explain_broken_report(turn: Turn, error: SyncdError | None) -> Halt | None:
    """Stop if a report met a fault that no agent can mend. An error is never a failure."""
    if error is None or not (isinstance(error, Fault) or error.code in _NOT_THE_AGENTS_FAULT):
        return None
    why = f"the report of {turn.label} could not be taken: {error.message}"
    return Halt("refused", why, Hint(error.remedy, f"; then {RUN_AGAIN}"))


def _explain_silence(conversation: Conversation, error: SyncdError | None) -> str:
    """Write the note of a try that ended without a report, for the next try to read."""
    lines = ["The agent ended without a report."]
    if conversation.problem:
        lines.append(f"What went wrong: {conversation.problem}")
    if error:
        lines.append(f"Its last `done` was refused: {error.message}")
    lines = [clipped(line, _LONGEST_QUOTE) for line in lines]
    words = _TERMINAL_CODES.sub("", conversation.output).strip()
    if len(words) > _LONGEST_QUOTE:
        words = "..." + words[-_LONGEST_QUOTE:]
    if words:
        lines.append(f"Its last words: {words}")
    return "\n".join(lines)


def _put_syncd_on_path() -> dict[str, str]:
    """Let an agent's shell find syncd, if that was started from a virtual environment by path."""
    if shutil.which("syncd"):
        return {}
    return {"PATH": os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])}
