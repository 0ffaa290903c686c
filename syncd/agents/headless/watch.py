"""Follows an agent's program as it runs, and stops it at a limit."""

import os
import threading
import time

from syncd.agents.headless.adapters.adapter import Adapter, Context, Exit
from syncd.agents.headless.conversation import Conclusion, ConversationEvent, Ending
from syncd.agents.headless.denials import explain_denials
from syncd.agents.headless.side_files import (
    LARGEST_TRAJECTORY,
    LARGEST_TRAJECTORY_MIB,
    LineReader,
)
from syncd.core.render.trajectories import format_cost
from syncd.effects.commands import Running

_LARGEST_STREAM_MIB = 256
_STDERR_BYTES = 65_536
_LONGEST_STDERR = 600
_CATCH_UP_SECONDS = 5


class Watch:
    def __init__(
        self, context: Context, adapter: Adapter, running: Running, cancelled: threading.Event
    ) -> None:
        self._context = context
        self._adapter = adapter
        self._running = running
        self._cancelled = cancelled
        self._lines = LineReader(running.out_file.fileno())
        self._deadline = time.monotonic() + context.seconds
        self._told_cost = 0.0
        self._calls_seen = 0

    def follow(self) -> Conclusion:
        """Read until the program ends or must be stopped, and leave none of its processes."""
        try:
            stop = self._read_until_stop()
        finally:
            self._running.end_all()
        self._read_the_rest()
        ended = Exit(self._running.child.wait(), self._read_stderr())
        own_conclusion = self._adapter.conclude(ended)
        self._tell_cost()
        # Some clients tell of a denial only as they end.
        return stop or self._check_denials() or own_conclusion

    def _read_until_stop(self) -> Conclusion | None:
        while True:
            if not self._lines.is_behind:
                self._running.wait_briefly()
            has_exited = self._running.child.poll() is not None
            self._read_some()
            too_much = self._check_size()
            if too_much or (has_exited and not self._lines.is_behind):
                return too_much
            if has_exited:
                self._running.end_all()  # A child that goes on printing must not hold this up.
            stop = self._check_limits()
            if stop:
                return stop

    def _read_some(self) -> None:
        for line in self._lines.read_lines():
            self._adapter.read_line(line)
        self._adapter.read_files()

    def _read_the_rest(self) -> None:
        deadline = time.monotonic() + _CATCH_UP_SECONDS
        self._read_some()
        while self._lines.is_behind and not self._check_size() and time.monotonic() < deadline:
            self._read_some()
        for line in self._lines.read_last_line():
            self._adapter.read_line(line)
        self._context.recording.unread_lines += self._lines.skipped

    def _check_limits(self) -> Conclusion | None:
        name = self._context.agent.name
        if self._cancelled.is_set() or self._has_done_enough():
            return Conclusion(Ending.CANCELLED, f"{name} was stopped")
        is_out_of_time = time.monotonic() > self._deadline
        early_ending = self._adapter.find_early_ending(is_out_of_time=is_out_of_time)
        stop = self._check_denials() or early_ending or self._check_cost()
        if stop is None and is_out_of_time:
            problem = f"{name} ran for more than {self._context.seconds:g} s"
            return Conclusion(Ending.TIMED_OUT, problem, "raise its `timeout`")
        return stop

    def _has_done_enough(self) -> bool:
        is_enough = self._context.request.is_enough
        new_calls = self._context.recording.calls[self._calls_seen :]
        self._calls_seen += len(new_calls)
        return is_enough is not None and any(map(is_enough, new_calls))

    def _check_denials(self) -> Conclusion | None:
        denials = self._context.recording.denials
        if denials and self._context.request.stops_at_denial:
            return explain_denials(self._context.agent, denials)
        return None

    def _check_cost(self) -> Conclusion | None:
        limit = self._context.request.max_cost
        if limit is None:  # The prices are slow to load, and the client may yet give the cost.
            return None
        self._tell_cost()
        if self._context.recording.add_up().at_least <= limit or self._adapter.is_over():
            return None
        problem = f"{self._context.agent.name} has spent more than {format_cost(limit)}"
        return Conclusion(Ending.OVER_BUDGET, problem, "raise the limit on cost")

    def _check_size(self) -> Conclusion | None:
        name = self._context.agent.name
        if self._running.count_printed_bytes() > _LARGEST_STREAM_MIB * 2**20:
            return Conclusion(Ending.FAILED, f"{name} printed more than {_LARGEST_STREAM_MIB} MiB")
        if self._context.recording.size > LARGEST_TRAJECTORY:
            problem = f"the conversation of {name} is over {LARGEST_TRAJECTORY_MIB} MiB"
            return Conclusion(Ending.FAILED, problem)
        return None

    def _tell_cost(self) -> None:
        bill = self._context.recording.add_up()
        if bill.cost and bill.cost != self._told_cost:
            self._told_cost = bill.cost
            summary = format_cost(bill.cost, is_estimate=bill.is_estimate)
            self._context.recording.tell(ConversationEvent("cost", summary, cost=bill.cost))

    def _read_stderr(self) -> str:
        descriptor = self._running.err_file.fileno()
        start = max(os.fstat(descriptor).st_size - _STDERR_BYTES, 0)
        text = os.pread(descriptor, _STDERR_BYTES, start).decode(errors="replace")
        return self._context.recording.cleaner.clean_stderr(text, _LONGEST_STDERR)
