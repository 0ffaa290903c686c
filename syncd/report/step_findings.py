"""Says which steps of a path fail, loop and take longest, and where its walks are left."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from syncd.base.replies.reports import StepStatistics
from syncd.base.wording import counted, some
from syncd.core.render.phrases import format_duration

_MOST_STEPS_NAMED = 3


class Finding(NamedTuple):
    label: str
    text: str


def list_findings(steps: Sequence[StepStatistics]) -> list[Finding]:
    findings = [
        Finding("Fails", _name_worst(steps, lambda step: step["failures"], _describe_failures)),
        Finding("Loops", _name_worst(steps, lambda step: step["looped"], _describe_loops)),
        Finding("Takes longest", _name_slowest(steps)),
        Finding("Abandoned at", _name_worst(steps, _count_left_walks, _describe_left_walks)),
    ]
    return [finding for finding in findings if finding.text]


def _name_worst(
    steps: Sequence[StepStatistics],
    count: Callable[[StepStatistics], int],
    describe: Callable[[StepStatistics], str],
) -> str:
    worst_first = sorted(filter(count, steps), key=count, reverse=True)
    return some([f"{step['step']} ({describe(step)})" for step in worst_first], _MOST_STEPS_NAMED)


def _name_slowest(steps: Sequence[StepStatistics]) -> str:
    timed = [step for step in steps if step["median_seconds"] is not None]
    if not timed:
        return ""
    slowest = max(timed, key=lambda step: step["median_seconds"] or 0)
    return f"{slowest['step']} (median {format_duration(slowest['median_seconds'])})"


def _describe_failures(step: StepStatistics) -> str:
    return f"{step['failures']:,} of {counted(step['visits'], 'visit')}"


def _describe_loops(step: StepStatistics) -> str:
    return f"in {step['looped']:,} of {counted(step['walks'], 'walk')}"


def _count_left_walks(step: StepStatistics) -> int:
    return step["stopped"] + step["unfinished"]


def _describe_left_walks(step: StepStatistics) -> str:
    counts = {"stopped": step["stopped"], "still open": step["unfinished"]}
    return ", ".join(f"{count:,} {how}" for how, count in counts.items() if count)
