"""What this clone's user has approved. Nothing that a definition names runs without approval."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.location import Location
from syncd.base.wording import some


class Command(NamedTuple):
    """A program to run, with its arguments."""

    arguments: Sequence[str]
    inputs: Mapping[str, str]  # the files that it depends on, with their ids

    @property
    def what(self) -> str:
        return shlex.join(self.arguments)


class Endpoint(NamedTuple):
    """A server to contact, with the variable that holds its key."""

    url: str
    key_env: str | None
    request: str | None = None  # for a helper: the one request that it makes

    @property
    def what(self) -> str:
        description = self.url
        if self.request:
            description += f", for {self.request}"
        if self.key_env:
            description += f", with the key in ${self.key_env}"
        return description


class Client(NamedTuple):
    """An agent's client, to run unattended. Unlike a command, it gets leave to edit files."""

    name: str
    model: str | None = None
    args: Sequence[str] = ()
    inputs: Mapping[str, str] = {}

    @property
    def what(self) -> str:
        model = ["--model", self.model] if self.model else []
        return f"{shlex.join([self.name, *model, *self.args])}, as an unattended agent"


Grant = Command | Endpoint | Client


def grant_id(grant: Grant) -> str:
    """Return the name that an approval is stored under. To change it is to revoke them all."""
    if isinstance(grant, Command):
        return hash_values("Command", grant.arguments, grant.inputs)
    if isinstance(grant, Client):
        return hash_values("Client", grant.name, grant.model, grant.args, grant.inputs)
    return hash_values("Endpoint", grant.url, grant.key_env, grant.request)


class Trust:
    """The grants that are approved in a clone, or by SYNCD_TRUST.

    `list_grants` gives the grants of a revision, for SYNCD_TRUST=rev:REV.
    """

    def __init__(self, location: Location, list_grants: Callable[[str], Iterable[Grant]]) -> None:
        self._folder = location.clone_path("local", "trusted")
        setting = os.environ.get("SYNCD_TRUST", "")
        self._allows_all = setting == "all"
        self._allowed_ids: set[str] = set()
        if setting.startswith("rev:"):
            grants = list_grants(setting.removeprefix("rev:"))
            self._allowed_ids = {grant_id(grant) for grant in grants}
        elif setting and not self._allows_all:
            message = f"SYNCD_TRUST cannot be `{setting}`"
            raise Refusal(Code.UNTRUSTED, message, "set it to all or rev:REV, or unset it")

    def allows(self, grant: Grant) -> bool:
        name = grant_id(grant)
        if self._allows_all or name in self._allowed_ids:
            return True
        if not os.path.exists(os.path.join(self._folder, name)):
            return False
        # Remembered, so that a run in the background outlives whatever happens to the folder.
        self._allowed_ids.add(name)
        return True

    def require(self, *grants: Grant) -> None:
        unapproved = [f"`{grant.what}`" for grant in grants if not self.allows(grant)]
        if unapproved:
            listed = some(list(dict.fromkeys(unapproved)), 3)
            raise Refusal(
                Code.UNTRUSTED,
                f"this clone has not approved {listed}, or what it depends on has changed",
                Hint("a person can review and approve it with ", Call("trust")),
            )

    def approve(self, grant: Grant) -> None:
        inputs = {} if isinstance(grant, Endpoint) else dict(grant.inputs)
        os.makedirs(self._folder, exist_ok=True)
        # One file each, so that two approvals at once need no lock.
        with open(os.path.join(self._folder, grant_id(grant)), "w") as stream:
            json.dump({"what": grant.what, "inputs": inputs}, stream)

    def changed_inputs(self, grant: Grant) -> list[str]:
        """Return the files that differ from those that the same command was last approved with."""
        if isinstance(grant, Endpoint):
            return []
        approvals = [
            approval for approval in self._read_approvals() if approval.get("what") == grant.what
        ]
        if not approvals:
            return []
        differences = approvals[-1].get("inputs", {}).items() ^ grant.inputs.items()
        return sorted({file for file, _ in differences})

    def revoke(self) -> int:
        """Remove every approval, and return how many there were."""
        files = self._list_files()
        for file in files:
            os.unlink(file)
        self._allowed_ids = set()
        return len(files)

    def _list_files(self) -> list[str]:
        """Return the files of the approvals, the oldest first."""
        if not os.path.isdir(self._folder):
            return []
        files = [os.path.join(self._folder, name) for name in os.listdir(self._folder)]
        return sorted(files, key=os.path.getmtime)

    def _read_approvals(self) -> Iterator[dict[str, Any]]:
        for file in self._list_files():
            try:
                with open(file) as stream:
                    yield dict(json.load(stream))
            except (OSError, ValueError, TypeError):
                continue
