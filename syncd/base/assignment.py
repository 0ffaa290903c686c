"""How a conversation that `syncd run` began knows the one visit that it is for."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.caller import get_caller_environment
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.location import Location

# What a conversation is given, and what its hooks and its MCP server must be given in turn.
RUN_VARIABLES = (
    "SYNCD_AGENT",
    "SYNCD_PROJECT",
    "SYNCD_STEP",
    "SYNCD_VISIT",
    "SYNCD_RUN",
    "SYNCD_NO_DAEMON",
    "SYNCD_TRUST",
)


class Assignment(NamedTuple):
    """One visit to a step or a contract, and the conversation that is to make it."""

    actor: str  # NAME/CONVERSATION
    project: str  # For a contract, its chain.
    step: str
    visit: str
    clone: str  # The git directory that the repository's worktrees share.

    def to_variables(self) -> dict[str, str]:
        variables = {
            "SYNCD_AGENT": self.actor,
            "SYNCD_PROJECT": self.project,
            "SYNCD_STEP": self.step,
            "SYNCD_VISIT": self.visit,
            "SYNCD_RUN": self.clone,
            "SYNCD_NO_DAEMON": "1",  # The daemon cannot see these, so it would answer too freely.
        }
        # The gate runs inside the conversation's `done`, and needs the approval that the run has.
        if os.environ.get("SYNCD_TRUST"):
            variables["SYNCD_TRUST"] = os.environ["SYNCD_TRUST"]
        return variables

    def refuse(self, action: str) -> Refusal:
        message = f"this conversation is only for one try of {self.step}, so it cannot {action}"
        hint = f"report {self.step} if you have not, as a failure if need be; then end your turn"
        return Refusal(Code.NOT_ASSIGNED, message, hint, step=self.step)


def read_assignment(
    location: Location, environment: Mapping[str, str] | None = None
) -> Assignment | None:
    """Return what this process's conversation is to do in a repository, if a run began it.

    In any other repository, such as one that the project's tests make, it has no assignment.
    """
    if environment is None:
        environment = get_caller_environment()
    if environment.get("SYNCD_RUN") != location.common_dir:
        return None
    return Assignment(
        actor=environment.get("SYNCD_AGENT", ""),
        project=environment.get("SYNCD_PROJECT", ""),
        step=environment.get("SYNCD_STEP", ""),
        visit=environment.get("SYNCD_VISIT", ""),
        clone=location.common_dir,
    )


def require_unassigned(location: Location, action: str) -> None:
    """Refuse what would take a conversation past the one visit that a run gave it."""
    assignment = read_assignment(location)
    if assignment:
        raise assignment.refuse(action)
