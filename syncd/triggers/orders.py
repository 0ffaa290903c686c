"""Carries out an order: a firing that is due, or a poll that may lead to one."""

from syncd.base.replies.triggers import Firing
from syncd.repo.checkout import Checkout
from syncd.triggers.activations import Activations, Order
from syncd.triggers.definition import load_activated
from syncd.triggers.poll import poll_condition
from syncd.triggers.run import name_new_project, run_firing


def carry_out(checkout: Checkout, order: Order) -> Firing | None:
    """Carry out one order, unless its directive has been paused since it was given."""
    try:
        return _fire_order(checkout, order)
    finally:
        Activations(checkout.location).dequeue(order.get("project", ""))


def _fire_order(checkout: Checkout, order: Order) -> Firing | None:
    name = order["directive"]
    activation = Activations(checkout.location).get_active(name)
    if activation is None:
        return None
    directive = load_activated(checkout, name, activation)
    directive.require_supported()
    if not order.get("poll"):
        return run_firing(checkout, directive, order["project"], order["state"])

    if "poll" not in directive.trigger:  # The trigger has changed since.
        return None
    state = poll_condition(checkout, directive, activation)
    if state is None:
        return None
    return run_firing(checkout, directive, name_new_project(name), state)
