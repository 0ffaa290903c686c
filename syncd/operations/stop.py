"""The operation that stops a walk or a chain."""

from syncd.base.assignment import require_unassigned
from syncd.base.replies.core import Position
from syncd.operations.contract_walks import add_contract
from syncd.operations.target import is_chain
from syncd.repo.checkout import Checkout
from syncd.walks.log import append_to_project
from syncd.walks.position import build_position
from syncd.walks.start import stop_walk


def stop(checkout: Checkout, *, reason: str | None = None, project: str | None = None) -> Position:
    """End the walk where it stands. Keys outside `project.` are dropped.

    If `project` names a chain, that chain hands out no more work.
    """
    require_unassigned(checkout.location, "stop a walk")
    if project is not None and is_chain(checkout, project):
        from syncd.chains.stop import stop_chain

        return stop_chain(checkout, project, reason)

    with checkout.refreshing_once():
        definitions = checkout.definitions()
        with append_to_project(checkout, project) as log:
            stop_walk(log, reason)
            position = build_position(log, definitions, snapshot=None)
        return add_contract(checkout, position)
