"""Decides what is to fire: by the clock, on an event, or when a polled condition turns true."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from syncd.base.canonical import hashed
from syncd.base.client.daemon import wake_daemon
from syncd.base.errors import Refusal
from syncd.base.replies.core import Value
from syncd.base.replies.triggers import Firing
from syncd.base.wording import clipped, some
from syncd.core.definitions.conditions.model import explain, keys_of
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.paths.model import POLL_SECONDS
from syncd.core.definitions.templates import names_in
from syncd.core.engine.trigger_path import BadArguments, arguments_for, flattened, worth_keeping
from syncd.effects.runtime import EffectError
from syncd.effects.secrets import Masker
from syncd.repo import arguments as values
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import trust_of
from syncd.triggers.activations import Activation, Activations
from syncd.triggers.definition import Triggered, activated
from syncd.triggers.fire import call_helper, new_project, run_firing

Order = dict[str, Any]  # a directive, and either `poll` or the firing's `project` and `state`

_A_DAY = 86_400


class Agenda(NamedTuple):
    orders: list[Order]
    next_time: float | None
    troubles: dict[str, str]
    progress: dict[str, dict[str, Any]]  # to save once the orders are on their way


def agenda(checkout: Checkout, now: float, polled: Mapping[str, float]) -> Agenda:
    """`polled` has when each condition was last looked at."""
    store = Activations(checkout.location)
    orders, times, troubles, moved = [], [], {}, {}
    for name, activation in store.active().items():
        try:
            triggered = activated(checkout, name, activation)
            triggered.require_supported()
        except Refusal as refusal:
            troubles[name] = refusal.message
            continue
        if triggered.trigger["type"] == "condition":
            every = triggered.trigger.get("every", POLL_SECONDS)
            is_due = not 0 <= now - polled.get(name, -every) < every
            orders += [{"directive": name, "poll": True}] * is_due
            times.append((now if is_due else polled[name]) + every)
        elif triggered.trigger["type"] == "time":
            progress, schedule = store.progress(name), triggered.schedule(activation)
            key = progress_key(triggered, activation)
            # A schedule that has changed owes nothing for the past. Nor does a clock that was once far ahead.
            last = (
                progress["last"]
                if progress.get("key") == key and progress["last"] < now + _A_DAY
                else now
            )
            due = schedule.due(last, now)
            if due is not None:
                stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(due))
                state = {"trigger.type": "time", "trigger.time": stamp}
                orders.append(
                    {
                        "directive": name,
                        "project": f"{name}@{stamp}-{activation.id}",
                        "state": state,
                    }
                )
            if due is not None or last == now:
                moved[name] = {"key": key, "last": now}
            times += filter(None, [schedule.after(max(last, now))])
    return Agenda(orders, min(times, default=None), troubles, moved)


def progress_key(triggered: Triggered, activation: Activation) -> str:
    trigger = {key: value for key, value in triggered.trigger.items() if key != "missed"}
    return hashed(trigger, activation.id, int(activation.since))[:16]


def emit(checkout: Checkout, event: str, *, set: Mapping[str, Value] | None = None) -> list[Firing]:
    """Fires each active directive that waits for this event: through the daemon if one runs, and else right here."""
    store, mask = Activations(checkout.location), Masker(checkout.config())
    given = values.settle(set, mask)
    values.require_small(given)
    orders: list[Order] = []
    passed_over: list[str] = []
    for name, activation in store.active().items():
        try:
            triggered = activated(checkout, name, activation)
        except Refusal as refusal:
            checkout.warn(refusal.message)
            continue
        if triggered.trigger.get("event") != event:
            continue
        if unmet := explain(parse_condition(triggered.trigger.get("when", True)), given):
            passed_over.append(f"{name} needs {' and '.join(unmet)}")
            continue
        own = triggered.document.get("parameters", {})
        if kept := sorted(key for key in given.keys() & own if given[key] != own[key]):
            checkout.warn(
                f"{name} keeps its own {some(kept)}, as an event cannot replace a parameter"
            )
        state = {**triggered.values(set, mask), "trigger.type": "event", "trigger.event": event}
        orders.append({"directive": name, "project": new_project(name), "state": state})
    if not orders:
        checkout.warn(
            some(passed_over, 3)
            or f"no directive that is active in this clone waits for the event `{event}`"
        )
    if not (orders and wake_daemon(checkout.location)):
        return [firing for order in orders if (firing := carry_out(checkout, order))]
    # The daemon's environment is the one that has the services' tokens.
    for order in orders:
        store.enqueue(order["project"], order)
    wake_daemon(checkout.location)
    return [
        Firing(
            directive=one["directive"],
            project=one["project"],
            status="queued",
            why="the daemon runs it",
            steps=[],
            missing=[],
        )
        for one in orders
    ]


def carry_out(checkout: Checkout, order: Order) -> Firing | None:
    """One order, unless the directive has been paused since."""
    store, name = Activations(checkout.location), order["directive"]
    try:
        if (activation := store.get_active(name)) is None:
            return None
        triggered = activated(checkout, name, activation)
        triggered.require_supported()
        if not order.get("poll"):
            return run_firing(checkout, triggered, order["project"], order["state"])
        state = (
            _poll(checkout, store, triggered, activation) if "poll" in triggered.trigger else None
        )
        return None if state is None else run_firing(checkout, triggered, new_project(name), state)
    finally:
        store.dequeue(order.get("project", ""))


def _poll(
    checkout: Checkout, store: Activations, triggered: Triggered, activation: Activation
) -> dict[str, Value] | None:
    """The firing's state, if the condition has just turned true. A poll that fails turns nothing."""
    key, name = progress_key(triggered, activation), triggered.trigger["poll"]
    before = store.progress(triggered.name)
    held = before.get("held") if before.get("key") == key else None
    helper, condition = triggered.helpers[name], parse_condition(triggered.trigger["when"])
    seen, after = {}, {"key": key, "held": held, "error": None}
    try:
        if missing := triggered.missing(trust_of(checkout), whose="the daemon's"):
            raise EffectError("; ".join(missing))
        result = call_helper(
            checkout,
            triggered.library,
            helper,
            arguments_for(helper, {}, triggered.document.get("parameters", {}), {}),
        )
        if not isinstance(result, dict):
            raise EffectError(f"{name} did not give a JSON object")
        seen = dict(flattened(result))
        after["held"] = condition.holds(seen)
        if (
            absent := [one for one in keys_of(condition) if one not in seen]
        ) and "exists(" not in str(condition):
            after["error"] = clipped(
                f"{name} gave no {some(absent)}; it has {some(list(seen)) or 'nothing'}", 500
            )
    except (EffectError, BadArguments) as error:
        after["error"] = clipped(Masker(triggered.library.config)(str(error)), 500)
    if after != before:
        store.put_progress(triggered.name, after)
    if not (after["held"] and held is False):
        return None
    wanted = {*keys_of(condition), *names_in(triggered.document.get("helpers"))}
    return worth_keeping(iter(seen.items()), wanted) | {"trigger.type": "condition"}
