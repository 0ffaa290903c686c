"""The agents that syncd can run: clients, and the entries under `agents` in `.syncd.yaml`."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.documents import Document, Names, select_text
from syncd.core.formats.problems import Problem

# For each client, the flags that would change how it gets its prompt, or what it prints.
_RESERVED_FLAGS = {
    "claude": ("--output-format", "--input-format", "--background", "--bg"),
    "codex": (),
    "gemini": ("--output-format", "-o", "--prompt", "-p", "--prompt-interactive", "-i", "--acp"),
    "opencode": ("--format", "--interactive", "-i"),
    "copilot": ("--output-format", "--prompt", "-p", "--interactive", "-i", "--acp"),
}
CLIENT_NAMES = tuple(_RESERVED_FLAGS)

_FLAG_WITH_A_SPACE = re.compile(r"(--?[\w-]+) +(\S.*)", re.DOTALL)


def list_agent_names(config: Mapping[str, Any]) -> list[str]:
    """Return every name that stands for an agent. An entry may take a client's name."""
    return list(dict.fromkeys([*config.get("agents", {}), *CLIENT_NAMES]))


def list_named_agents(path: Document) -> Names:
    """Return the agents that the steps or the contracts of a path ask for."""
    return [*select_text(path, "steps.*.agent"), *select_text(path, "contracts.*.agent")]


def find_flag(args: Sequence[str], flags: Collection[str]) -> int | None:
    """Return the position of the first of `args` that is one of these flags."""
    for position, argument in enumerate(args):
        if argument.partition("=")[0] in flags:
            return position
    return None


def check_agents(agents: Mapping[str, Document]) -> Iterator[Problem]:
    """Check the `args` of entries that fit the schema."""
    for name, entry in agents.items():
        args = entry.get("args", [])
        pointer = ("agents", name, "args")
        position = find_flag(args, _RESERVED_FLAGS.get(entry.get("client", ""), ()))
        if position is not None:
            message = f"syncd decides how {entry['client']} gets its prompt and what it prints"
            yield Problem(Code.SCHEMA, message, f"remove `{args[position]}`", (*pointer, position))
        position = find_flag(args, ("--model", "-m"))
        if position is not None and "model" in entry:
            message = "the agent has a model both here and in `model`"
            yield Problem(Code.SCHEMA, message, "keep one", (*pointer, position))
        for position, argument in enumerate(args):
            joined = _FLAG_WITH_A_SPACE.fullmatch(argument)
            if joined:
                message = "this is one argument, as no shell splits it"
                hint = f"write {json.dumps(joined[1])}, {json.dumps(joined[2])}"
                yield Problem(Code.SCHEMA, message, hint, (*pointer, position))
