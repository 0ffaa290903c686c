"""This clone's own files about triggers.

They say which directives it fires, how far each schedule has got, and which orders wait for the
daemon.
"""

import contextlib
import json
import os
from typing import Any, NamedTuple

from syncd.base import files
from syncd.base.location import Location

# Something to do for a `directive`: either `poll` its condition, or fire it as a `project` that
# starts with a `state`. It is JSON, since it passes from process to process.
Order = dict[str, Any]


class Activation(NamedTuple):
    """A directive that this clone fires, as the branch `ref` has it."""

    ref: str
    id: str
    since: float
    is_paused: bool = False

    @property
    def branch(self) -> str:
        return self.ref.split("/", 2)[2]


class Activations:
    """The activations, progress and orders of one clone, a file for each.

    People write activations and the scheduler writes progress, so neither can undo the other.
    """

    def __init__(self, location: Location) -> None:
        self._location = location

    def all(self) -> dict[str, Activation]:
        stored = {name: self.get(name) for name in self._list_names("activations")}
        return {name: activation for name, activation in stored.items() if activation}

    def active(self) -> dict[str, Activation]:
        return {
            name: activation for name, activation in self.all().items() if not activation.is_paused
        }

    def get_active(self, name: str) -> Activation | None:
        activation = self.get(name)
        return None if activation is None or activation.is_paused else activation

    def get(self, name: str) -> Activation | None:
        """Return a directive's activation. A damaged one counts as none."""
        stored = self._read("activations", name)
        try:
            return Activation(
                ref=str(stored["ref"]),
                id=str(stored["id"]),
                since=float(stored["since"]),
                is_paused=stored["is_paused"] is True,
            )
        except (LookupError, TypeError, ValueError):
            return None

    def put(self, name: str, activation: Activation) -> None:
        self._write("activations", name, activation._asdict())

    def progress(self, name: str) -> dict[str, Any]:
        """Return what was last saved of a directive's schedule or polled condition."""
        return self._read("progress", name)

    def put_progress(self, name: str, progress: dict[str, Any]) -> None:
        self._write("progress", name, progress)

    def enqueue(self, project: str, order: Order) -> None:
        self._write("orders", project, order)

    def queued(self) -> dict[str, Order]:
        stored = {project: self._read("orders", project) for project in self._list_names("orders")}
        return {project: order for project, order in stored.items() if order}

    def dequeue(self, project: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._locate("orders", project))

    def _locate(self, folder: str, name: str) -> str:
        return self._location.clone_path("local", folder, f"{os.path.basename(name)}.json")

    def _list_names(self, folder: str) -> list[str]:
        try:
            listed = os.listdir(self._location.clone_path("local", folder))
        except OSError:
            return []
        return sorted(file.removesuffix(".json") for file in listed if file.endswith(".json"))

    def _read(self, folder: str, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(files.read(self._locate(folder, name)) or b"{}"))
        except (ValueError, TypeError):
            return {}

    def _write(self, folder: str, name: str, content: dict[str, Any]) -> None:
        files.replace(self._locate(folder, name), json.dumps(content).encode())
