"""One adapter for each client, and one for any command.

To add a client, subclass `ClientAdapter`, and name it here, in `core/definitions/agents.py` and in
the schema of the configuration.
"""

from collections.abc import Callable

from syncd.agents.headless.adapters.adapter import Adapter, Context
from syncd.agents.headless.adapters.claude import ClaudeAdapter
from syncd.agents.headless.adapters.codex import CodexAdapter
from syncd.agents.headless.adapters.command import CommandAdapter
from syncd.agents.headless.adapters.copilot import CopilotAdapter
from syncd.agents.headless.adapters.gemini import GeminiAdapter
from syncd.agents.headless.adapters.opencode import OpenCodeAdapter
from syncd.effects.trust import Client

_ADAPTERS: dict[str, Callable[[Context, Client], Adapter]] = {
    "claude": ClaudeAdapter,
    "codex": CodexAdapter,
    "gemini": GeminiAdapter,
    "opencode": OpenCodeAdapter,
    "copilot": CopilotAdapter,
}


def create_adapter(context: Context) -> Adapter:
    program = context.agent.program
    if isinstance(program, Client):
        return _ADAPTERS[program.name](context, program)
    return CommandAdapter(context, program)
