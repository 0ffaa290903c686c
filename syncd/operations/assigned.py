"""Keeps a conversation under `syncd run` to the one visit that it is for."""

from syncd.base.assignment import Assignment
from syncd.base.replies.core import Position
from syncd.walks.project import Project

_STOP = (
    "Your try of {step} is over, and what comes next is for another conversation. "
    "Change no more files. Unless your instructions left something for after the report, "
    "end your turn now."
)


def require_own_step(
    assignment: Assignment, step: str, project: str | None, visit: str | None
) -> None:
    if step not in (assignment.step, f"{assignment.project}/{assignment.step}"):
        raise assignment.refuse(f"report {step}")
    if project not in (None, assignment.project):
        raise assignment.refuse(f"report on the project {project}")
    if visit not in (None, assignment.visit):
        raise assignment.refuse(f"report the visit {visit}, as its own is {assignment.visit}")


def require_own_visit(project: Project, assignment: Assignment) -> None:
    """Refuse a change of state before or after the conversation's own visit."""
    if project.walk is None or project.walk.visit != assignment.visit:
        raise assignment.refuse(f"change the state of {project.name} now")


def hold_back(position: Position, assignment: Assignment) -> Position:
    """Take out of a reply all that would let the conversation begin on another visit."""
    if position["visit"] == assignment.visit:
        return position
    return {
        **position,
        "why": f"{position['why']}. {_STOP.format(step=assignment.step)}",
        "visit": None,
        "directive": None,
        "report": {},
        "ready": [],
        "options": [],
        "confirm": False,
        "outdated": False,
    }
