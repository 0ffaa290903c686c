"""What every client has, and what each must say of itself."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from syncd.agents.clients.edits import Edit, Settings, edit_settings, put_default, set_defaults
from syncd.agents.clients.hook_file import GuardHooks
from syncd.agents.clients.instructions import AGENTS_FILE, plan_section
from syncd.agents.clients.launcher import read_launcher
from syncd.agents.clients.workspace import Workspace, as_list, dig
from syncd.base.replies.core import UserStep, UserStepKind
from syncd.base.wording import some

# The tools that read and walk. `propose` makes a branch and may push it, so the user is asked.
ALLOWED_TOOLS = ("next", "start", "done", "claim", "set_state", "find", "show", "failures", "sql")
TOOL_PERMISSION = "permission to call syncd's tools"

# The clients' files are committed, so they name no path of the user's machine.
STDIO_SERVER = {"type": "stdio", "command": "syncd", "args": ["mcp"]}


class OffSwitch(NamedTuple):
    """A setting by which a user turns a part of the set-up off."""

    turns_off: str
    file: str
    keys: tuple[str, ...]
    value: bool | str  # Text is an item of a list.

    def is_set(self, workspace: Workspace) -> bool:
        setting = workspace.read_setting(self.file, *self.keys)
        return setting is self.value or self.value in as_list(setting)


class Client(ABC):
    """One agent client, in one work tree."""

    name: ClassVar[str]
    title: ClassVar[str]
    server_file: str
    server_keys: ClassVar[tuple[str, str]] = ("mcpServers", "syncd")
    new_server: ClassVar[dict[str, Any]] = STDIO_SERVER
    hooks: ClassVar[GuardHooks]

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @abstractmethod
    def list_own_edits(self) -> Iterator[Edit]:
        """List what it needs besides the server, the section of AGENTS.md and the hooks."""

    @abstractmethod
    def list_own_steps(self) -> Iterator[UserStep]:
        """List what only its user can do, less what the user's settings show to be done."""

    def list_off_switches(self) -> Iterator[OffSwitch]:
        return iter(())

    def is_set_up(self) -> bool:
        """Return whether an `init`, of any release, was run for this client."""
        return self.has_server() or self.has_hooks()

    def has_hooks(self) -> bool:
        return self.hooks.is_present(self.workspace)

    def list_edits(self, *, guard: bool) -> Iterator[Edit]:
        """Yield the edits in order. Make each before you take the next, which may read its file."""
        yield edit_settings(self.server_file, "the server", self._add_server)
        yield plan_section(AGENTS_FILE)
        yield from self.list_own_edits()
        if guard:
            yield self.hooks.plan_install(read_launcher(self.read_server()))
        else:
            yield self.hooks.plan_removal()

    def list_user_steps(self) -> Iterator[UserStep]:
        program = read_launcher(self.read_server())[0]
        if "/" not in program and "{" not in program and not shutil.which(program):
            yield self.make_step("install", f"put `{program}` on your PATH", is_due=True)
        yield from self.list_own_steps()

    def read_server(self) -> Any:
        return self.workspace.read_setting(self.server_file, *self.server_keys)

    def has_server(self) -> bool:
        if self.workspace.read_setting(self.server_file) is None:  # The file is broken.
            return "syncd" in self.workspace.read_text(self.server_file)
        return self.read_server() is not None

    def starts_server(self) -> bool:
        """Return whether the client starts the server, which it does not if given a URL."""
        server = self.read_server()
        return server is None or dig(server, "command") is not None

    def make_step(self, step: UserStepKind, message: str, *, is_due: bool) -> UserStep:
        """Make a step. `is_due` is False where syncd cannot tell whether it has been taken."""
        status: Literal["due", "unknown"] = "due" if is_due else "unknown"
        return {"client": self.name, "step": step, "status": status, "message": message}

    def pass_variables(self, names: Sequence[str], reference: str) -> Iterator[Edit]:
        """Name variables in the server's `env`. `reference` is how the client spells NAME there."""
        missing = [name for name in names if dig(self.read_server(), "env", name) is None]
        if missing and self.starts_server():
            values = {name: reference.replace("NAME", name) for name in missing}
            keys = [*self.server_keys, "env"]
            yield set_defaults(self.server_file, describe_variables(missing), keys, values)

    def _add_server(self, settings: Settings) -> None:
        # An entry that is there may have been changed on purpose, as to run syncd through uvx.
        put_default(settings, self.server_keys, self.new_server)


def describe_variables(names: Sequence[str]) -> str:
    return f"{some(names, 3)} among the server's variables"
