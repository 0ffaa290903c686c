"""What this clone's user has approved. Nothing that a definition names runs or is contacted without it."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from syncd.base.canonical import canonical, digest
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.location import Location
from syncd.base.wording import some


class Command(NamedTuple):
    arguments: Sequence[str]
    inputs: Mapping[str, str]  # the files that it depends on, with their ids

    @property
    def what(self) -> str:
        return shlex.join(self.arguments)


class Endpoint(NamedTuple):
    url: str
    key_env: str | None
    request: str | None = None  # for a helper: the one request that it makes

    @property
    def what(self) -> str:
        return (
            self.url
            + (f", for {self.request}" if self.request else "")
            + (f", with the key in ${self.key_env}" if self.key_env else "")
        )


Grant = Command | Endpoint


def grant_id(grant: Grant) -> str:
    return digest(canonical([type(grant).__name__, *grant]))


class Trust:
    """`named_by` gives the grants of a revision, for SYNCD_TRUST=rev:REV."""

    def __init__(self, location: Location, named_by: Callable[[str], Iterable[Grant]]) -> None:
        self._folder = location.of_clone("local", "trusted")
        setting = os.environ.get("SYNCD_TRUST", "")
        self._is_all = setting == "all"
        self._allowed: set[str] = set()
        if setting.startswith("rev:"):
            self._allowed = set(map(grant_id, named_by(setting.removeprefix("rev:"))))
        elif setting and not self._is_all:
            raise Refusal(
                Code.UNTRUSTED,
                f"SYNCD_TRUST cannot be `{setting}`",
                "set it to all or rev:REV, or unset it",
            )

    def allows(self, grant: Grant) -> bool:
        name = grant_id(grant)
        # Remembered, so that a run in the background outlives whatever happens to the folder.
        if (
            self._is_all
            or name in self._allowed
            or os.path.exists(os.path.join(self._folder, name))
        ):
            self._allowed.add(name)
            return True
        return False

    def require(self, *grants: Grant) -> None:
        if waiting := list(
            dict.fromkeys(f"`{grant.what}`" for grant in grants if not self.allows(grant))
        ):
            message = (
                f"this clone has not approved {some(waiting, 3)}, or what it depends on has changed"
            )
            raise Refusal(
                Code.UNTRUSTED, message, "a person can review and approve it with `syncd trust`"
            )

    def approve(self, grant: Grant) -> None:
        """One file each, so that two approvals at once need no lock."""
        os.makedirs(self._folder, exist_ok=True)
        with open(os.path.join(self._folder, grant_id(grant)), "w") as stream:
            json.dump(
                {
                    "what": grant.what,
                    "inputs": dict(grant.inputs) if isinstance(grant, Command) else {},
                },
                stream,
            )

    def changed_inputs(self, grant: Grant) -> list[str]:
        """The files that differ from those that the same command was last approved with."""
        earlier = [one for one in self._stored() if one.get("what") == grant.what]
        if not earlier or isinstance(grant, Endpoint):
            return []
        return sorted(
            {file for file, _ in earlier[-1].get("inputs", {}).items() ^ grant.inputs.items()}
        )

    def revoke(self) -> int:
        files = self._files()
        for file in files:
            os.unlink(file)
        self._allowed = set()
        return len(files)

    def _files(self) -> list[str]:
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        return sorted((os.path.join(self._folder, name) for name in names), key=os.path.getmtime)

    def _stored(self) -> Iterable[dict[str, Any]]:
        for file in self._files():
            try:
                with open(file) as stream:
                    yield dict(json.load(stream))
            except (OSError, ValueError, TypeError):
                continue
