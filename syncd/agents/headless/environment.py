"""The variables that an agent is started with."""

from syncd.base.actor import KNOWN_CLIENTS
from syncd.base.assignment import RUN_VARIABLES
from syncd.effects.commands import build_environment
from syncd.effects.place import Place

# What a client tells its own children about their conversation. Its settings and keys are not here.
_CONVERSATION_VARIABLES = (
    *(known.variable for known in KNOWN_CLIENTS),
    *RUN_VARIABLES,
    "SYNCD_TRAJECTORY",
)


def build_agent_environment(place: Place) -> dict[str, str]:
    """Return a command's variables, less those of any conversation that syncd itself is in."""
    environment = build_environment(place)
    for name in _CONVERSATION_VARIABLES:
        if name not in place.variables:
            environment.pop(name, None)
    return environment
