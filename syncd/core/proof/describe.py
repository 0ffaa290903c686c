"""A trace of the proof in plain words."""

from collections.abc import Iterator

from syncd.base.replies.core import Diagnostic, TraceEvent
from syncd.core.definitions.state import describe_state

# A trace of more than _MAX_EVENTS shows only its first and its last ones.
_MAX_EVENTS = 14
_FIRST_EVENTS = 3
_LAST_EVENTS = 8
_VERBS = {
    "success": "succeeds",
    "failure": "fails",
    "skip": "is skipped",
    "unmet": "is skipped, as its requirement is unmet",
    "wait": "waits",
    "out_of_retries": "fails until its retries are used up",
    "out_of_visits": "is reached more often than max_visits",
}


def list_notes(diagnostic: Diagnostic) -> Iterator[tuple[str, str]]:
    """Yield the label and the text of each line after a diagnostic's message, in every format."""
    if diagnostic["trace"]:
        yield "start", describe_state(diagnostic["start_state"] or {}) or "an empty state"
        yield "trace", _describe_trace(diagnostic["trace"])
    if diagnostic["hint"]:
        yield "help", diagnostic["hint"]


def _describe_trace(trace: list[TraceEvent]) -> str:
    events = [describe_event(event) for event in trace]
    if len(events) == 1:
        return f"the walk starts at {events[0]}"
    if len(events) > _MAX_EVENTS:
        hidden = len(events) - _FIRST_EVENTS - _LAST_EVENTS
        events[_FIRST_EVENTS:-_LAST_EVENTS] = [f"({hidden} more, listed by --json)"]
    return " -> ".join(events)


def describe_event(event: TraceEvent) -> str:
    if event["event"] == "arrive":
        return event["step"]
    changes = [f"{key} is unset" for key in event["unset"]]
    if event["set"]:
        changes.insert(0, describe_state(event["set"]))
    text = f"{event['step']} {_VERBS[event['event']]}"
    if changes:
        preposition = "until" if event["event"] == "wait" else "with"
        text += f" {preposition} {', '.join(changes)}"
    return text
