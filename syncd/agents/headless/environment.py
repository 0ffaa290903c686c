"""The variables that an agent is started with."""

from syncd.base.actor import KNOWN_CLIENTS
from syncd.base.assignment import RUN_VARIABLES
from syncd.effects.commands import build_environment
from syncd.effects.place import Place

# What a client tells its own children about their conversation. Its settings and keys are not
# here, and neither is what tells a child that it is in a sandbox.
_CONVERSATION_VARIABLES = (
    *(known.variable for known in KNOWN_CLIENTS),
    *RUN_VARIABLES,
    "SYNCD_TRAJECTORY",
    "AI_AGENT",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_EFFORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_SESSION_ID",
    "CODEX_TOOL_CALL_ID",
    "COPILOT_CLI",
    "GEMINI_CWD",
    "GEMINI_PROJECT_DIR",
    "GEMINI_SESSION_ID",
    "OPENCODE",
)


def build_agent_environment(place: Place) -> dict[str, str]:
    """Return a command's variables, less those of any conversation that syncd itself is in."""
    environment = build_environment(place)
    for name in _CONVERSATION_VARIABLES:
        if name not in place.variables:
            environment.pop(name, None)
    return environment
