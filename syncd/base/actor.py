"""Who is acting, as far as the environment or a front end can tell. Nothing here is proof."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

# The variable in which a client gives its commands the conversation's id.
CONVERSATION_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
}
_MODEL = re.compile(r" \(model .*\)$")


class Agent(NamedTuple):
    """An agent's client, with what else is known of it."""

    client: str
    conversation: str | None = None
    model: str | None = None

    def __str__(self) -> str:
        name = f"{self.client}/{self.conversation}" if self.conversation else self.client
        return f"{name} (model {self.model})" if self.model else name


_caller: ContextVar[Agent | None] = ContextVar("caller", default=None)


@contextmanager
def acting_as(agent: Agent | None) -> Iterator[None]:
    """Say whom this thread works for, where a front end knows better than the environment."""
    token = _caller.set(agent)
    try:
        yield
    finally:
        _caller.reset(token)


def name_actor() -> str | None:
    """Return $SYNCD_AGENT, or else the agent that is calling. None leaves it to the git user."""
    named = os.environ.get("SYNCD_AGENT", "").strip()
    if named:
        return named
    agent = _caller.get() or find_agent_in_environment()
    return str(agent) if agent else None


def find_agent_in_environment() -> Agent | None:
    for client, variable in CONVERSATION_VARIABLES.items():
        if os.environ.get(variable):
            return Agent(client, os.environ[variable])
    return None


def is_same_actor(first: str, second: str) -> bool:
    """A conversation that changes its model is still the same agent."""
    return _MODEL.sub("", first) == _MODEL.sub("", second)
