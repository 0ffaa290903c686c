"""Who is acting, as far as the environment or a front end can tell. Nothing here is proof."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class KnownClient(NamedTuple):
    name: str
    mcp_name: str  # A part of what it calls itself over MCP.
    variable: str  # It sets this for the commands that it runs.
    names_conversation: bool  # Whether the variable's value tells one conversation from another.


# A client that another has started sees the variables of both, and the first here wins.
KNOWN_CLIENTS = (
    KnownClient("codex", "codex", "CODEX_THREAD_ID", names_conversation=True),
    KnownClient("copilot", "copilot", "COPILOT_AGENT_SESSION_ID", names_conversation=True),
    KnownClient("opencode", "opencode", "OPENCODE_PID", names_conversation=True),
    KnownClient("gemini", "gemini-cli", "GEMINI_CLI", names_conversation=False),
    KnownClient("claude", "claude-code", "CLAUDE_CODE_SESSION_ID", names_conversation=True),
    KnownClient("claude", "claude-code", "CLAUDECODE", names_conversation=False),
    KnownClient("cursor", "cursor", "CURSOR_AGENT", names_conversation=False),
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


def name_actor() -> str | None:
    """Return who is acting. None leaves it to the git user."""
    named = _caller.get() or read_given_name()
    if named:
        return named
    agent = find_agent_in_environment()
    return str(agent) if agent else None


def read_given_name() -> str:
    return os.environ.get("SYNCD_AGENT", "").strip()


def find_agent_in_environment(client: str | None = None) -> Agent | None:
    """Return the agent that started this process. With `client`, only one of that client."""
    for known in KNOWN_CLIENTS:
        value = os.environ.get(known.variable, "").strip()
        if value and client in (None, known.name):
            return Agent(known.name, value if known.names_conversation else None)
    return None


def could_be_same(first: str, second: str) -> bool:
    """Return whether nothing tells two actors apart.

    A conversation may change its model, and a client alone may be any of its conversations.
    """
    shorter, longer = sorted((_MODEL.sub("", first), _MODEL.sub("", second)), key=len)
    return longer == shorter or longer.startswith(f"{shorter}/")
