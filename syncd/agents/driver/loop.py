"""Begins conversations, waits for them, records how each went, and keeps to the run's limits."""

import os
import shutil
import sysconfig
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from syncd.agents.driver import events
from syncd.agents.driver.hints import RUN_AGAIN, then_run_again
from syncd.agents.driver.last_error import take_last_error
from syncd.agents.driver.runnable import Attempt, Result, RunEnd, Runnable
from syncd.agents.headless.cleaning import keep_end, strip_terminal_codes
from syncd.agents.headless.conversation import Conversation, ConversationEvent, Ending, Request
from syncd.agents.headless.run import run_conversation
from syncd.agents.headless.store import store_conversation
from syncd.base.actor import acting_as
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.runs import RunConversation, RunEnding
from syncd.base.wording import clipped
from syncd.effects.runtime import Runtime
from syncd.repo.checkout import Checkout
from syncd.storage.records.summaries import identify_transcript

_TICK_SECONDS = 0.2
_LONGEST_QUOTE = 1_000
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
    attempt: Attempt
    future: Future[Conversation]


class Loop:
    """One run. It ends, since each attempt either ends the run or finishes a visit."""

    def __init__(
        self,
        checkout: Checkout,
        runnable: Runnable,
        runtime: Runtime,
        limits: Limits,
        listener: events.Listener,
    ) -> None:
        self.conversations: list[RunConversation] = []
        self._checkout = checkout
        self._runnable = runnable
        self._runtime = runtime
        self._limits = limits
        self._listener = listener
        self._started = time.monotonic()
        self._running: dict[str, _Running] = {}  # By actor, as are the costs.
        self._costs: dict[str, float] = {}
        # What the conversations' threads have to say. None means that one has ended.
        self._inbox: SimpleQueue[tuple[Attempt, ConversationEvent | None]] = SimpleQueue()
        self._end: RunEnd | None = None

    def run(self) -> RunEnd:
        with ThreadPoolExecutor(self._limits.jobs) as pool:
            try:
                self._begin_attempts(pool)
                while self._running:
                    if self._wait():
                        self._begin_attempts(pool)
            finally:
                # Whatever went wrong, what the conversations did so far is kept.
                self._runtime.cancelled.set()
                for running in list(self._running.values()):
                    with suppress(SyncdError):
                        self._settle_attempt(running)
        return self._conclude()

    def _begin_attempts(self, pool: ThreadPoolExecutor) -> None:
        self._enforce_limits()
        with self._deferring_the_end():
            while self._end is None and len(self._running) < self._limits.jobs:
                attempt = self._runnable.begin_attempt(
                    [each.attempt for each in self._running.values()]
                )
                if attempt is None:
                    return
                self._pass_on_warnings()
                self._listener(events.Began(attempt.label, attempt.assignment.actor))
                future = pool.submit(self._converse, attempt, self._build_request(attempt))
                self._running[attempt.assignment.actor] = _Running(attempt, future)

    def _build_request(self, attempt: Attempt) -> Request:
        max_cost = self._limits.max_cost
        return Request(
            prompt=attempt.prompt,
            folder=attempt.folder,
            root=self._checkout.location.top,
            variables=attempt.assignment.to_variables() | _put_syncd_on_path(),
            max_cost=None if max_cost is None else max_cost - sum(self._costs.values()),
            on_event=lambda event: self._inbox.put((attempt, event)),
        )

    def _converse(self, attempt: Attempt, request: Request) -> Conversation:
        try:
            return run_conversation(self._runtime, attempt.agent, request)
        finally:
            self._inbox.put((attempt, None))

    def _wait(self) -> bool:
        """Wait a moment for news of a conversation, and return whether one has ended."""
        self._enforce_limits()
        for running in self._running.values():
            with self._deferring_the_end():
                self._runnable.keep_open(running.attempt)
        try:
            attempt, event = self._inbox.get(timeout=_TICK_SECONDS)
        except Empty:
            self._listener(events.Tick())
            return False

        if event is None:
            self._settle_attempt(self._running[attempt.assignment.actor])
        elif event.cost is not None:
            self._costs[attempt.assignment.actor] = event.cost
        elif event.kind in ("call", "text"):
            self._listener(events.Acted(attempt.label, event.summary))
        return event is None

    def _enforce_limits(self) -> None:
        _, max_cost, seconds = self._limits
        if seconds is not None and time.monotonic() - self._started >= seconds:
            why = f"the run has had its {seconds:,} s"
            self._stop_after_these(RunEnd("timeout", why, f"{RUN_AGAIN} to go on"))
            self._runtime.cancelled.set()
        if max_cost is not None and sum(self._costs.values()) >= max_cost:
            self._stop_after_these(self._explain_overspending())
            self._runtime.cancelled.set()

    def _explain_overspending(self) -> RunEnd:
        why = Hint("the run has reached ", Option("max_cost", f"{self._limits.max_cost:g}"))
        return RunEnd("max-cost", str(why), f"{RUN_AGAIN} to spend as much once more")

    def _settle_attempt(self, running: _Running) -> None:
        attempt = running.attempt
        actor = attempt.assignment.actor
        wait([running.future])  # It stays listed until here, in case of Ctrl-C.
        del self._running[actor]
        with self._deferring_the_end(), acting_as(actor):
            conversation = running.future.result()
            with self._checkout.journal() as journal:
                reference = store_conversation(journal, actor, conversation)
            summary = RunConversation(
                step=attempt.label,
                actor=actor,
                outcome=None,
                seconds=conversation.duration_ms / 1000,
                cost=conversation.cost,
                cost_estimated=conversation.is_cost_estimated,
                transcript=identify_transcript(reference),
            )
            self.conversations.append(summary)
            self._costs[actor] = conversation.cost or self._costs.get(actor, 0)
            result = self._settle_visit(attempt, conversation)
            summary["outcome"] = result.outcome
            self._listener(events.Ended(summary, result.words))
            self._require_known_cost(attempt, conversation)
        self._pass_on_warnings()

    def _settle_visit(self, attempt: Attempt, conversation: Conversation) -> Result:
        error = take_last_error(self._checkout.location, attempt.assignment)
        handler = self._runnable.find_handler(attempt)
        result = handler.find_result(attempt)
        cut = self._explain_cut(attempt, conversation)
        if cut:
            self._stop_after_these(cut)
        if result:
            if result.is_overtaken:
                # No retry was used, so to go on might never end.
                why = f"{attempt.label} was {result.words}"
                self._stop_after_these(RunEnd("stopped", why, RUN_AGAIN))
            handler.close_attempt(attempt)
            return result

        end = cut or _explain_broken_report(attempt, error)
        if end:
            self._stop_after_these(end)
            handler.abandon_attempt(attempt, end.why)
            return Result(None, "cut short, and no retry was used")
        handler.fail_attempt(attempt, _explain_silence(conversation, error))
        return Result("failure", "failed, as the agent ended without a report")

    def _explain_cut(self, attempt: Attempt, conversation: Conversation) -> RunEnd | None:
        if conversation.ending == Ending.CANCELLED:
            return self._end or RunEnd("stopped", "the run was interrupted", RUN_AGAIN)
        if conversation.ending == Ending.OVER_BUDGET:
            return self._explain_overspending()
        if conversation.ending in _CUT_SHORT:
            hint = then_run_again(conversation.hint) if conversation.hint else RUN_AGAIN
            why = f"at {attempt.label}, {conversation.problem}"
            return RunEnd(_CUT_SHORT[conversation.ending], why, hint)
        return None

    def _require_known_cost(self, attempt: Attempt, conversation: Conversation) -> None:
        if conversation.cost is None and self._limits.max_cost is not None:
            option = Option("max_cost")
            why = f"what {attempt.agent.name} costs is unknown, so {option} cannot be kept to"
            hint = Hint(f"{RUN_AGAIN} without it; ", Option("timeout"), " limits any agent")
            raise RunEnd("unknown-cost", why, hint)

    def _conclude(self) -> RunEnd:
        """Return why the run ended. Where the walk stands counts for more than a limit."""
        earlier = self._end
        try:
            standing = self._runnable.conclude()
        except (RunEnd, Refusal) as error:
            standing = _to_run_end(error)
        end = standing or earlier or RunEnd("waiting", "the rest is with others", RUN_AGAIN)
        if end.ending == "escalated":
            end = self._point_to_transcript(end)
        if earlier and end is not earlier and earlier.ending in ("denied", "unavailable"):
            self._checkout.warn(earlier.why)
        self._pass_on_warnings()
        return end

    def _point_to_transcript(self, end: RunEnd) -> RunEnd:
        failed = [each for each in self.conversations if each["outcome"] == "failure"]
        if not failed:
            return end
        show = Call("show", f"transcript:{failed[-1]['transcript']}")
        return RunEnd(end.ending, end.why, Hint(show, " prints the last failed try; ", end.hint))

    @contextmanager
    def _deferring_the_end(self) -> Iterator[None]:
        """Let what ends the run wait for the conversations that are under way."""
        try:
            yield
        except (RunEnd, Refusal) as error:
            self._stop_after_these(_to_run_end(error))

    def _stop_after_these(self, end: RunEnd) -> None:
        self._end = self._end or end

    def _pass_on_warnings(self) -> None:
        for warning in self._checkout.warnings:
            self._listener(events.Warned(warning))


def _to_run_end(error: RunEnd | Refusal) -> RunEnd:
    if isinstance(error, RunEnd):
        return error
    return RunEnd("refused", error.message, then_run_again(error.remedy))


def _explain_broken_report(attempt: Attempt, error: SyncdError | None) -> RunEnd | None:
    """Stop if a report met a fault that no agent can mend. An error is never a failure."""
    if error is None or not (isinstance(error, Fault) or error.code in _NOT_THE_AGENTS_FAULT):
        return None
    why = f"the report of {attempt.label} could not be taken: {error.message}"
    return RunEnd("refused", why, then_run_again(error.remedy))


def _explain_silence(conversation: Conversation, error: SyncdError | None) -> str:
    """Write the note of a try that ended without a report, for the next try to read."""
    lines = ["The agent ended without a report."]
    if conversation.problem:
        lines.append(f"What went wrong: {conversation.problem}")
    if error:
        lines.append(f"Its last `done` was refused: {error.message}")
    lines = [clipped(line, _LONGEST_QUOTE) for line in lines]
    words = keep_end(strip_terminal_codes(conversation.output).strip(), _LONGEST_QUOTE)
    if words:
        lines.append(f"Its last words: {words}")
    return "\n".join(lines)


def _put_syncd_on_path() -> dict[str, str]:
    """Let an agent's shell find syncd, if that was started from a virtual environment by path."""
    if shutil.which("syncd"):
        return {}
    return {"PATH": os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])}
