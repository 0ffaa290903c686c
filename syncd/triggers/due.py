"""Decides which schedules and polls are due, for the daemon."""

import time
from collections.abc import Mapping
from typing import Any

from syncd.base.errors import Refusal
from syncd.core.definitions.constants import POLL_SECONDS
from syncd.repo.checkout import Checkout
from syncd.triggers.activations import Activation, Activations, Order
from syncd.triggers.definition import TriggeredDirective, load_activated

_DAY_SECONDS = 86_400


class Agenda:
    """What is due at the time `now`, and when to look again."""

    def __init__(self, now: float) -> None:
        self.now = now
        self.orders: list[Order] = []
        self.next_time: float | None = None
        self.troubles: dict[str, str] = {}  # why a directive cannot fire
        self.progress: dict[str, dict[str, Any]] = {}  # to save once the orders are on their way

    def add_poll(self, directive: TriggeredDirective, last_polled: float | None) -> None:
        every = directive.trigger.get("every", POLL_SECONDS)
        if last_polled is not None and 0 <= self.now - last_polled < every:
            self._look_again_at(last_polled + every)
        else:
            self.orders.append({"directive": directive.name, "poll": True})
            self._look_again_at(self.now + every)

    def add_schedule(
        self, directive: TriggeredDirective, activation: Activation, progress: dict[str, Any]
    ) -> None:
        key = directive.hash_trigger(activation)
        # A changed schedule owes nothing for the past. Nor does a clock that was once far ahead.
        is_current = progress.get("key") == key and progress["last"] < self.now + _DAY_SECONDS
        last_checked = progress["last"] if is_current else self.now

        schedule = directive.build_schedule(activation)
        due = schedule.due(last_checked, self.now)
        if due is not None:
            self.orders.append(_make_timed_order(directive.name, activation, due))
        if due is not None or last_checked == self.now:
            self.progress[directive.name] = {"key": key, "last": self.now}
        upcoming = schedule.after(max(last_checked, self.now))
        if upcoming:
            self._look_again_at(upcoming)

    def _look_again_at(self, moment: float) -> None:
        if self.next_time is None or moment < self.next_time:
            self.next_time = moment


def build_agenda(checkout: Checkout, now: float, last_polled: Mapping[str, float]) -> Agenda:
    """Work out what is due. `last_polled` has when each directive's condition was last polled."""
    activations = Activations(checkout.location)
    agenda = Agenda(now)
    for name, activation in activations.active().items():
        try:
            directive = load_activated(checkout, name, activation)
            directive.require_supported()
        except Refusal as refusal:
            agenda.troubles[name] = refusal.message
            continue
        if directive.trigger["type"] == "condition":
            agenda.add_poll(directive, last_polled.get(name))
        elif directive.trigger["type"] == "time":
            agenda.add_schedule(directive, activation, activations.progress(name))
    return agenda


def _make_timed_order(directive: str, activation: Activation, due: float) -> Order:
    """Name the project after the time that is due, so that the same time cannot fire twice."""
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(due))
    return {
        "directive": directive,
        "project": f"{directive}@{stamp}-{activation.id}",
        "state": {"trigger.type": "time", "trigger.time": stamp},
    }
