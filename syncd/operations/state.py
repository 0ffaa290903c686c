"""The operations that read and change a project's state."""

from collections.abc import Mapping, Sequence

from syncd.base.assignment import read_assignment
from syncd.base.replies.core import ProjectState, Value
from syncd.operations.assigned import require_own_visit
from syncd.operations.target import require_not_chain
from syncd.repo.checkout import Checkout
from syncd.walks.position import describe_state
from syncd.walks.project import Project


def get_state(checkout: Checkout, *, project: str | None = None) -> ProjectState:
    """Return a project's state."""
    return describe_state(Project(checkout, project))


def set_state(
    checkout: Checkout,
    set: Mapping[str, Value] | None = None,
    *,
    unset: Sequence[str] = (),
    project: str | None = None,
    as_agent: bool = False,
    after: str | None = None,
) -> ProjectState:
    """Set and remove keys, in one record. A waiting or blocked walk moves on if that mends it.

    With `after`, refuse unless that record is still the project's latest.
    """
    # Writing needs the journal, which a read should not pay to import.
    from syncd.walks.log import append_to_project, require_latest
    from syncd.walks.state import change_state, validate_unset_keys

    given = set or {}
    validate_unset_keys(unset, given)
    with checkout.refreshing_once():
        require_not_chain(checkout, project)
        with append_to_project(checkout, project) as log:
            require_latest(log.head, after)
            assignment = read_assignment(checkout.location)
            if assignment:
                require_own_visit(log, assignment)
            change_state(log, given, unset, as_agent=as_agent or assignment is not None)
            return describe_state(log)
