"""The operation that says what to do now, on a walk or in a chain."""

from syncd.base.assignment import read_assignment
from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Position
from syncd.operations.assigned import hold_back
from syncd.operations.contract_walks import add_contract, warn_of_lost_claim
from syncd.operations.target import is_chain
from syncd.repo.checkout import Checkout
from syncd.storage.records.clock import now
from syncd.storage.records.project_record import Walk
from syncd.walks.manual_only import refuse_manual_only
from syncd.walks.position import build_position
from syncd.walks.project import Project


def next_step(
    checkout: Checkout,
    *,
    project: str | None = None,
    from_: str | None = None,
    confidence: float | None = None,
    worktree: bool = False,
    as_agent: bool = False,
) -> Position:
    """Return what to do now. Changes nothing.

    With `from_`, return what is on offer after that directive, with no path.
    """
    if confidence is None:
        confidence = 1
    if not 0 <= confidence <= 1:
        message = f"confidence cannot be {confidence}"
        raise UsageError(Code.BAD_NUMBER, message, "give a number from 0 to 1")
    if as_agent and from_ is not None:
        name = from_.rpartition(":")[2]
        if checkout.definitions(worktree).is_manual_only(name):
            raise refuse_manual_only(name)

    position = _find_position(checkout, project, from_, confidence, worktree)
    assignment = read_assignment(checkout.location)
    if assignment and from_ is None and position["project"] == assignment.project:
        return hold_back(position, assignment)
    return position


def _find_position(
    checkout: Checkout, project: str | None, from_: str | None, confidence: float, worktree: bool
) -> Position:
    with checkout.refreshing_once():
        if from_ is None and project is not None and is_chain(checkout, project):
            from syncd.chains.position import next_in_chain

            return next_in_chain(checkout, project)

        name = checkout.project(project)
        definitions = checkout.definitions(worktree)
        current = Project(checkout, name)
        if from_ is not None:
            from syncd.walks.pathless import build_pathless_position

            return build_pathless_position(current, definitions, from_)
        if current.walk:
            _warn_of_conflict(current, current.walk)
            warn_of_lost_claim(current)
        else:
            _warn_of_claims(current)
        position = build_position(current, definitions, current.load_snapshot(), confidence)
        return add_contract(checkout, position)


def _warn_of_conflict(project: Project, walk: Walk) -> None:
    lost = project.records.find_lost_record(walk.id)
    if lost:
        from syncd.storage.records.summaries import summarise

        project.checkout.warn(
            f"two clones went on with this walk at once, and this was set aside: {summarise(lost)}"
        )


def _warn_of_claims(project: Project) -> None:
    for claim in project.records.chains.open_claims(project.name):
        has_walk = project.records.chains.contract_head(claim.chain, claim.contract).walk
        if claim.expires > now() and not has_walk:
            label = f"{claim.chain}/{claim.contract}"
            warning = Hint(
                f"this worktree holds {label}; ", Call("claim", label), " shows it again"
            )
            project.checkout.warn(warning)
