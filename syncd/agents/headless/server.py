"""Describes syncd's MCP server to a client, for one conversation."""

import sys
from collections.abc import Iterable
from typing import NamedTuple

from syncd.effects.reaper import ID_VARIABLE
from syncd.effects.secrets import looks_secret

SERVER = "syncd"
WITHHELD_TOOL = "propose"


class Server(NamedTuple):
    command: str
    args: list[str]
    # The names of the variables that it must get, for the clients that give it only those named.
    variables: list[str]
    seconds: int  # How long a call may take. A gate runs inside one.


def describe_server(folder: str, variables: Iterable[str], seconds: float) -> Server:
    """Describe this very syncd, which need not be on PATH."""
    args = ["-P", "-m", "syncd", "mcp", "-C", folder]
    return Server(sys.executable, args, sorted({*variables, ID_VARIABLE}), int(seconds) + 1)


def list_plain_variables(environment: Iterable[str]) -> list[str]:
    """List the variables that hold no secret. A gate's tests may need any, such as JAVA_HOME."""
    return [name for name in environment if name.isidentifier() and not looks_secret(name)]
