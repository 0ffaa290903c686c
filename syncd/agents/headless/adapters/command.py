"""An agent that is any program. It gets the prompt on stdin, and may write its own trajectory."""

import os
from contextlib import suppress

from msgspec.structs import replace

from syncd.agents.headless.adapters.adapter import Adapter, Context, Exit
from syncd.agents.headless.bill import Charge
from syncd.agents.headless.conversation import Conclusion, Ending, add_facts
from syncd.agents.headless.environment import build_agent_environment
from syncd.agents.headless.side_files import read_json_file
from syncd.core.formats.atif import VERSION, Trajectory, decode_trajectory
from syncd.effects.arguments import fill_arguments
from syncd.effects.commands import Launch
from syncd.effects.place import Place
from syncd.effects.prices import Usage
from syncd.effects.runtime import LARGEST_OUTPUT
from syncd.effects.trust import Command


class CommandAdapter(Adapter):
    def __init__(self, context: Context, command: Command) -> None:
        self._context = context
        self._command = command
        self._file = os.path.join(context.scratch, "trajectory.json")
        self._file_stamp: tuple[int, int] | None = None
        self._own: Trajectory | None = None
        self._fault = ""  # Why its own trajectory could not be read.
        self._printed = bytearray()

    def prepare(self) -> Launch:
        request = self._context.request
        variables = {**request.variables, "SYNCD_TRAJECTORY": self._file}
        place = Place(request.folder, request.root, variables, is_scratch=False)
        return Launch(
            name=self._command.arguments[0],
            arguments=fill_arguments(self._command, place),
            folder=request.folder,
            environment=build_agent_environment(place),
            stdin=request.prompt,
        )

    def read_line(self, line: bytes) -> None:
        if len(self._printed) < LARGEST_OUTPUT:
            self._printed += line + b"\n"
        else:
            self._context.recording.unread_lines += 1

    def read_files(self) -> None:
        """Read its trajectory whenever that changes, so that a limit on cost can end it."""
        with suppress(OSError):
            status = os.stat(self._file)
            stamp = (status.st_mtime_ns, status.st_size)
            if stamp != self._file_stamp:
                self._file_stamp = stamp
                self._read_own_trajectory()

    def find_early_ending(self, *, is_out_of_time: bool) -> Conclusion | None:
        return None

    def is_over(self) -> bool:
        return False

    def conclude(self, ended: Exit) -> Conclusion:
        if os.path.lexists(self._file):
            self._read_own_trajectory()
        text = self._printed.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        self._context.recording.add_text(text.strip())
        name = self._context.agent.name
        if ended.code:
            return Conclusion(Ending.FAILED, f"{name} {ended.describe()}")
        if self._fault:
            problem = f"what {name} wrote to $SYNCD_TRAJECTORY is not ATIF: {self._fault}"
            return Conclusion(Ending.FAILED, problem, "have it write valid ATIF there, or nothing")
        return Conclusion(Ending.FINISHED)

    def build_trajectory(self) -> Trajectory:
        recording = self._context.recording
        if self._own is None:
            outline = recording.build_trajectory(
                self._context.agent.name, self._context.request.prompt
            )
            return add_facts(outline, {"calls_known": False})
        totals = recording.add_up().to_metrics(len(self._own.steps))
        totals = replace(totals, extra={**(self._own.totals.extra or {}), **(totals.extra or {})})
        version = self._own.schema_version or VERSION
        return replace(self._own, schema_version=version, final_metrics=totals)

    def _read_own_trajectory(self) -> None:
        recording = self._context.recording
        try:
            self._own = decode_trajectory(recording.cleaner.clean_value(read_json_file(self._file)))
        except ValueError as error:  # Also while it is half written.
            self._fault = recording.cleaner.clean_line(str(error))
            return
        self._fault = ""
        recording.set_total_usage(_list_charges(self._own))


def _list_charges(trajectory: Trajectory) -> list[Charge]:
    """Return what a trajectory says that it used: its totals, or else what its steps did."""
    model = trajectory.agent.model_name
    charges = []
    for step in trajectory.steps:
        metrics = step.metrics
        if metrics:
            usage = _to_usage(
                metrics.prompt_tokens, metrics.completion_tokens, metrics.cached_tokens
            )
            charges.append(Charge(step.model_name or model, usage, metrics.cost_usd))

    totals = trajectory.totals
    usage = _to_usage(
        totals.total_prompt_tokens, totals.total_completion_tokens, totals.total_cached_tokens
    )
    if charges and not totals.total_cost_usd:
        return charges
    if not any(usage):
        for charge in charges:
            usage = usage.plus(charge.usage)
    replies = sum(step.source == "agent" for step in trajectory.steps)
    return [Charge(model, usage, totals.total_cost_usd, replies)]


def _to_usage(prompt: int | None, completion: int | None, cached: int | None) -> Usage:
    return Usage(prompt or 0, completion or 0, cached or 0)
