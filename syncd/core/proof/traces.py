"""Gives a run real values, so that anyone can replay it with `start`, `done` and `state`."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.replies.core import TraceEvent, Value
from syncd.core.definitions.paths.model import ReportedKey
from syncd.core.definitions.state import State
from syncd.core.engine.transitions import give_up, moves
from syncd.core.proof.machine import Edge, Machine
from syncd.core.proof.search import Run
from syncd.core.proof.value_classes import Key, Point, sample_values


class Trace(NamedTuple):
    start: dict[str, Value]
    events: list[TraceEvent]  # the last is the arrival at the step in question
    state: State  # on that arrival

    @property
    def last_step(self) -> str:
        return self.events[-1]["step"]


def build_trace(machine: Machine, run: Run) -> Trace:
    keys = machine.sets.keys
    start = _drop_absent({name: key.example_at(run.start) for name, key in keys.items()})
    state = start
    events = []
    for edge, point in run.hops:
        if edge.event == "pass":
            continue
        event: TraceEvent = {"step": edge.source, "event": edge.event, "set": {}, "unset": []}
        if edge.event == "wait":
            changes = _find_changes(edge, point, state)
            event["set"] = _drop_absent(changes)
            event["unset"] = [name for name, value in changes.items() if value is None]
            state = _drop_absent({**state, **changes})
        elif edge.event == "out_of_retries":
            state = give_up(machine.path.steps[edge.source]).apply(state, {})
        elif edge.event != "unmet" and edge.event != "out_of_visits":
            move = moves(machine.path.steps[edge.source])[edge.event]
            for name, report in move.reports.items():
                event["set"][name] = _choose_reported_value(keys.get(name), report, point)
            state = move.apply(state, event["set"])
        events.append(event)
    events.append({"step": run.end, "event": "arrive", "set": {}, "unset": []})
    return Trace(start, events, state)


def _drop_absent(values: Mapping[str, Value | None]) -> dict[str, Value]:
    return {name: value for name, value in values.items() if value is not None}


def _find_changes(edge: Edge, point: Point, state: State) -> dict[str, Value | None]:
    """Return a new value for each of the edge's keys whose class at `point` is another."""
    return {
        key.name: key.example_at(point)
        for key in edge.keys
        if key.classify(state.get(key.name)) != point & key.mask
    }


def _choose_reported_value(key: Key | None, report: ReportedKey, point: Point) -> Value:
    if key:
        return key.reportable(report)[point & key.mask]
    # No condition reads it, so any valid value will do.
    if isinstance(report.type, tuple):
        return report.type[0]
    return next(value for value in sample_values([]) if value is not None and report.accepts(value))
