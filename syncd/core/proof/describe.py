"""A trace of the proof in plain words."""

from collections.abc import Iterator

from syncd.base.replies.core import Diagnostic, TraceEvent
from syncd.core.definitions.state import describe

_MOST_EVENTS = 14
_VERBS = {
    "success": "succeeds",
    "failure": "fails",
    "skip": "is skipped",
    "unmet": "is skipped, as its requirement is unmet",
    "wait": "waits",
}


def notes(found: Diagnostic) -> Iterator[tuple[str, str]]:
    """What follows a diagnostic's message, in every format."""
    if found["trace"]:
        yield "start", describe(found["start_state"] or {}) or "an empty state"
        yield "trace", tell(found["trace"])
    if found["hint"]:
        yield "help", found["hint"]


def tell(trace: list[TraceEvent]) -> str:
    told = list(map(in_words, trace))
    if len(told) > _MOST_EVENTS:
        told[3:-8] = [f"({len(told) - 11} more, listed by --json)"]
    return " -> ".join(told) if trace[1:] else f"the walk starts at {told[0]}"


def in_words(event: TraceEvent) -> str:
    if event["event"] == "arrive":
        return event["step"]
    changes = [describe(event["set"])] * bool(event["set"]) + [
        f"{key} is unset" for key in event["unset"]
    ]
    link = "until" if event["event"] == "wait" else "with"
    return f"{event['step']} {_VERBS[event['event']]}" + (
        f" {link} {', '.join(changes)}" if changes else ""
    )
