"""The agents that syncd can run: clients, and the entries under `agents` in `.syncd.yaml`."""

from collections.abc import Mapping
from typing import Any

from syncd.core.definitions.documents import Document, Names, select_text

CLIENT_NAMES = ("claude", "codex", "gemini", "opencode", "copilot")


def list_agent_names(config: Mapping[str, Any]) -> list[str]:
    """Return every name that stands for an agent. An entry may take a client's name."""
    return list(dict.fromkeys([*config.get("agents", {}), *CLIENT_NAMES]))


def list_named_agents(path: Document) -> Names:
    """Return the agents that the steps or the contracts of a path ask for."""
    return [*select_text(path, "steps.*.agent"), *select_text(path, "contracts.*.agent")]
