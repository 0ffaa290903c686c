"""Turns the name of an agent into what to run, and what to approve."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from syncd.agents.variables import list_key_variables
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.wording import did_you_mean, some
from syncd.core.check.read_entries import resolve_file
from syncd.core.definitions.agents import CLIENT_NAMES, list_agent_names, list_named_agents
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.source import join_path
from syncd.core.formats.problems import Unreadable
from syncd.effects.trust import Client, Command
from syncd.repo.revision import Revision

_DEFAULT_SECONDS = 3600


class AgentSpec(NamedTuple):
    name: str
    program: Client | Command
    is_entry: bool = True  # False for a client that goes by its own name.
    needs_approval: bool = True
    timeout: float = _DEFAULT_SECONDS
    # The variables that hold the keys of the models and the services, which a gate may need.
    key_variables: Sequence[str] = ()
    withheld_shell_args: tuple[str, ...] = ()  # What `run --allow-shell` would add to `args`.

    @property
    def client(self) -> str | None:
        return self.program.name if isinstance(self.program, Client) else None

    @property
    def model(self) -> str | None:
        return self.program.model if isinstance(self.program, Client) else None

    @property
    def args(self) -> Sequence[str]:
        return self.program.args if isinstance(self.program, Client) else ()

    @property
    def grant(self) -> Client | Command | None:
        return self.program if self.needs_approval else None


def resolve_agent(revision: Revision, name: str, *, is_typed: bool) -> AgentSpec:
    """Return the entry of this name under `agents`, or else the client.

    A client that the user typed needs no approval, since the repository had no say in it.
    """
    entry = revision.config.get("agents", {}).get(name)
    keys = list_key_variables(dict(revision.config))
    if entry is not None:
        timeout = entry.get("timeout", _DEFAULT_SECONDS)
        return AgentSpec(name, _build_program(revision, entry), timeout=timeout, key_variables=keys)

    _require_sound_entries(revision)
    if name not in CLIENT_NAMES:
        known = list_agent_names(revision.config)
        otherwise = f"use one of {some(known)}, or add it under `agents` in {CONFIG_FILE}"
        hint = did_you_mean(name, known, otherwise)
        raise Refusal(Code.NOT_FOUND, f"there is no agent `{name}`", hint)
    return AgentSpec(
        name, Client(name), is_entry=False, needs_approval=not is_typed, key_variables=keys
    )


def find_agent_grants(revision: Revision) -> Iterator[tuple[str, Client | Command]]:
    """Yield each entry under `agents`, and each client that a path names, with its grant."""
    entries = revision.config.get("agents", {})
    for name, entry in entries.items():
        yield f"agent:{name}", _build_program(revision, entry)
    read_path = partial(revision.document, "path")
    for path in revision.names("path"):
        for _, name in list_named_agents(read_path(path)):
            if name in CLIENT_NAMES and name not in entries:
                yield f"path:{path}", Client(name)


def _build_program(revision: Revision, entry: Mapping[str, Any]) -> Client | Command:
    inputs = revision.find_inputs(entry.get("inputs", ()))
    if "command" in entry:
        return revision.command(entry["command"], inputs)
    args = tuple(entry.get("args", ()))
    inputs |= _find_named_files(revision, args)
    return Client(entry["client"], entry.get("model"), args, inputs)


def _find_named_files(revision: Revision, args: Sequence[str]) -> dict[str, str]:
    """Return the files that `args` name. Such a file may give permissions, or name programs."""
    blobs = {}
    for argument in args:
        file = join_path(split_file_argument(argument)[1])
        if file not in ("", "."):
            blob = revision.find_inputs([file]).get(file)
            if blob:
                blobs[file] = blob
    return blobs


def split_file_argument(argument: str) -> tuple[str, str]:
    """Split `--settings=@ci.json` into `--settings=@` and what may be the name of a file."""
    name = argument.partition("=")[2] if argument.startswith("-") else argument
    name = name.removeprefix("@")
    return argument.removesuffix(name), name


def _require_sound_entries(revision: Revision) -> None:
    """Refuse if an error has put `agents` out of use, as an entry may have a client's name."""
    if "agents" in revision.config:
        return
    try:
        file, _ = resolve_file(revision.source, CONFIG_FILE)
    except Unreadable:
        return
    _, problems = read_config(revision.source.read(file))
    places = [problem.pointer for problem in problems if problem.severity == "error"]
    if any(not place or place[0] == "agents" for place in places):
        hint = Hint(Call("check"), " shows what to mend")
        raise Refusal(Code.BROKEN_CONFIG, f"the agents cannot be read from {CONFIG_FILE}", hint)
