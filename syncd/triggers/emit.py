"""Fires the directives that wait for an event."""

from collections.abc import Iterator, Mapping

from syncd.base.client.daemon import wake_daemon
from syncd.base.errors import Refusal
from syncd.base.replies.core import Value
from syncd.base.replies.triggers import Firing
from syncd.base.wording import some
from syncd.core.definitions.conditions.model import explain_failure
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.state import State
from syncd.effects.secrets import Masker
from syncd.repo.arguments import read_values, require_small
from syncd.repo.checkout import Checkout
from syncd.triggers.activations import Activations, Order
from syncd.triggers.definition import TriggeredDirective, load_activated
from syncd.triggers.orders import carry_out
from syncd.triggers.run import name_new_project


def emit(checkout: Checkout, event: str, *, set: Mapping[str, Value] | None = None) -> list[Firing]:
    """Fire each active directive that waits for this event, with the values in `set`.

    They fire through the daemon if one runs, and otherwise here.
    """
    orders = _make_orders(checkout, event, set or {})
    # The daemon is preferred, since its environment is the one that has the services' tokens.
    if orders and wake_daemon(checkout.location):
        return _queue_for_daemon(checkout, orders)
    firings = [carry_out(checkout, order) for order in orders]
    return [firing for firing in firings if firing]


def _make_orders(checkout: Checkout, event: str, given: Mapping[str, Value]) -> list[Order]:
    mask = Masker(checkout.config())
    values = read_values(given, mask)
    require_small(values)

    orders = []
    passed_over = []
    for directive in _list_listeners(checkout, event):
        name = directive.name
        unmet = explain_failure(parse_condition(directive.trigger.get("when", True)), values)
        if unmet:
            passed_over.append(f"{name} needs {' and '.join(unmet)}")
            continue
        _warn_of_kept_parameters(checkout, directive, values)
        state = directive.read_values(given, mask)
        state |= {"trigger.type": "event", "trigger.event": event}
        orders.append({"directive": name, "project": name_new_project(name), "state": state})

    if not orders:
        nobody_waits = f"no directive that is active in this clone waits for the event `{event}`"
        checkout.warn(some(passed_over, 3) or nobody_waits)
    return orders


def _list_listeners(checkout: Checkout, event: str) -> Iterator[TriggeredDirective]:
    for name, activation in Activations(checkout.location).active().items():
        try:
            directive = load_activated(checkout, name, activation)
        except Refusal as refusal:
            checkout.warn(refusal.message)
            continue
        if directive.trigger.get("event") == event:
            yield directive


def _warn_of_kept_parameters(
    checkout: Checkout, directive: TriggeredDirective, values: State
) -> None:
    own = directive.parameters
    kept = sorted(key for key in values if key in own and values[key] != own[key])
    if kept:
        checkout.warn(
            f"{directive.name} keeps its own {some(kept)}, as an event cannot replace a parameter"
        )


def _queue_for_daemon(checkout: Checkout, orders: list[Order]) -> list[Firing]:
    activations = Activations(checkout.location)
    for order in orders:
        activations.enqueue(order["project"], order)
    wake_daemon(checkout.location)
    return [
        Firing(
            directive=order["directive"],
            project=order["project"],
            status="queued",
            why="the daemon runs it",
            steps=[],
            missing=[],
        )
        for order in orders
    ]
