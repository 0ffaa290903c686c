"""From a run over classes to a trace with real values, which anyone can replay with `start`, `done` and `state`."""

from typing import NamedTuple

from syncd.base.replies.core import TraceEvent, Value
from syncd.core.definitions.paths.model import ReportedKey
from syncd.core.definitions.state import State
from syncd.core.engine.transitions import moves
from syncd.core.proof.machine import Edge, Machine
from syncd.core.proof.search import Run
from syncd.core.proof.value_classes import Key, samples


class Trace(NamedTuple):
    start: dict[str, Value]
    events: list[TraceEvent]  # the last is the arrival at the step in question
    state: State  # on that arrival


def trace_of(machine: Machine, run: Run) -> Trace:
    start = _present(
        {key.name: key.examples[run.start & key.field] for key in machine.sets.keys.values()}
    )
    state, events = start, []
    for edge, point in run.moves:
        event: TraceEvent = {"step": edge.source, "event": edge.event, "set": {}, "unset": []}
        if edge.event == "wait":
            changed = _changed(edge, point, state)
            event["set"], event["unset"] = (
                _present(changed),
                [key for key in changed if changed[key] is None],
            )
            state = _present({**state, **changed})
        elif edge.event != "unmet":
            move = moves(machine.path.steps[edge.source])[edge.event]
            for name, report in move.reports.items():
                event["set"][name] = _reported(machine.sets.keys.get(name), report, point)
            state = move.apply(state, event["set"])
        events.append(event)
    return Trace(
        start, [*events, {"step": run.end, "event": "arrive", "set": {}, "unset": []}], state
    )


def _present(values: dict[str, Value | None]) -> dict[str, Value]:
    return {key: value for key, value in values.items() if value is not None}


def _changed(edge: Edge, point: int, state: State) -> dict[str, Value | None]:
    differing = [key for key in edge.keys if key.bit(state.get(key.name)) != point & key.field]
    return {key.name: key.examples[point & key.field] for key in differing}


def _reported(key: Key | None, report: ReportedKey, point: int) -> Value:
    if key:
        return key.reportable(report)[point & key.field]
    if isinstance(report.type, tuple):
        return report.type[0]
    return next(sample for sample in samples([]) if sample is not None and report.accepts(sample))
