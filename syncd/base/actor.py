"""Who is acting, as far as the environment or a front end can tell. Nothing here is proof."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

from syncd.base.location import Location


class KnownClient(NamedTuple):
    name: str
    mcp_name: str  # A part of what it calls itself over MCP.
    variable: str  # It sets this for the commands that it runs.
    tells_apart: Literal["conversations", "processes", "nothing"]  # What the variable's value does.
    ranks_roots: bool = False  # Its first MCP root is the agent's folder; the others are only open.


# A client that another has started sees the variables of both, and the first here wins.
KNOWN_CLIENTS = (
    KnownClient("codex", "codex", "CODEX_THREAD_ID", "conversations"),
    KnownClient("copilot", "copilot", "COPILOT_AGENT_SESSION_ID", "conversations"),
    # The guard's plugin sets this one.
    KnownClient("opencode", "opencode", "OPENCODE_SESSION_ID", "conversations"),
    KnownClient("opencode", "opencode", "OPENCODE_PID", "processes"),
    KnownClient("gemini", "gemini-cli", "GEMINI_CLI", "nothing", ranks_roots=True),
    KnownClient(
        "claude", "claude-code", "CLAUDE_CODE_SESSION_ID", "conversations", ranks_roots=True
    ),
    KnownClient("claude", "claude-code", "CLAUDECODE", "nothing", ranks_roots=True),
    KnownClient("cursor", "cursor", "CURSOR_AGENT", "nothing"),
)
_MODEL = re.compile(r" \(model .*")

_caller: ContextVar[str | None] = ContextVar("caller", default=None)


class Agent(NamedTuple):
    """An agent's client, with what else is known of it."""

    client: str
    conversation: str | None = None
    model: str | None = None

    def __str__(self) -> str:
        name = f"{self.client}/{self.conversation}" if self.conversation else self.client
        return f"{name} (model {self.model})" if self.model else name


@contextmanager
def acting_as(actor: str | None) -> Iterator[None]:
    """Say whom this thread works for, where a front end knows better than the environment."""
    token = _caller.set(actor)
    try:
        yield
    finally:
        _caller.reset(token)


def name_actor(location: Location) -> str | None:
    """Return who is acting. None leaves it to the git user."""
    named = _caller.get() or read_given_name()
    if named:
        return named
    agent = _identify_shell(location)
    return str(agent) if agent else None


def read_given_name() -> str:
    return os.environ.get("SYNCD_AGENT", "").strip()


def find_agent_in_environment(client: str | None = None) -> Agent | None:
    """Return the agent that started this process. With `client`, only one of that client."""
    known = _find_known_client(client)
    if known is None:
        return None
    if known.tells_apart == "nothing":
        return Agent(known.name)
    return Agent(known.name, os.environ[known.variable].strip())


def _find_known_client(client: str | None) -> KnownClient | None:
    for known in KNOWN_CLIENTS:
        if os.environ.get(known.variable, "").strip() and client in (None, known.name):
            return known
    return None


def _identify_shell(location: Location) -> Agent | None:
    """Identify the agent whose shell this is. The guard knows what the variables leave open."""
    known = _find_known_client(None)
    agent = find_agent_in_environment()
    if known is None or agent is None:
        return None
    from syncd.base.caller_notes import find_shell_note

    conversation = agent.conversation if known.tells_apart == "conversations" else None
    note = find_shell_note(location, agent.client, conversation, sys.argv[1:])
    if note and note.conversation:
        return Agent(note.client, note.conversation, note.model)
    return agent


def could_be_same(first: str, second: str) -> bool:
    """Return whether nothing tells two actors apart.

    A conversation may change its model, and a client alone may be any of its conversations.
    """
    shorter, longer = sorted((_MODEL.sub("", first), _MODEL.sub("", second)), key=len)
    return longer == shorter or longer.startswith(f"{shorter}/")
