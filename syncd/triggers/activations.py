"""Which directives this clone fires, how far their schedules have got, and the events that wait for the daemon."""

import contextlib
import json
import os
from typing import Any, NamedTuple

from syncd.base import files
from syncd.base.location import Location


class Activation(NamedTuple):
    ref: str
    id: str
    since: float
    is_paused: bool = False

    @property
    def branch(self) -> str:
        return self.ref.split("/", 2)[2]


class Activations:
    """People write activations and the scheduler writes progress, so neither can undo the other."""

    def __init__(self, location: Location) -> None:
        self._location = location

    def all(self) -> dict[str, Activation]:
        return {name: found for name in self._names("activations") if (found := self.get(name))}

    def active(self) -> dict[str, Activation]:
        return {name: one for name, one in self.all().items() if not one.is_paused}

    def get_active(self, name: str) -> Activation | None:
        found = self.get(name)
        return None if found is None or found.is_paused else found

    def get(self, name: str) -> Activation | None:
        stored = self._read("activations", name)
        with contextlib.suppress(LookupError, TypeError, ValueError):
            return Activation(
                str(stored["ref"]),
                str(stored["id"]),
                float(stored["since"]),
                stored["is_paused"] is True,
            )
        return None

    def put(self, name: str, activation: Activation) -> None:
        self._write("activations", name, activation._asdict())

    def progress(self, name: str) -> dict[str, Any]:
        return self._read("progress", name)

    def put_progress(self, name: str, progress: dict[str, Any]) -> None:
        self._write("progress", name, progress)

    def enqueue(self, name: str, order: dict[str, Any]) -> None:
        self._write("orders", name, order)

    def queued(self) -> dict[str, dict[str, Any]]:
        return {
            name: order for name in self._names("orders") if (order := self._read("orders", name))
        }

    def dequeue(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._file("orders", name))

    def _file(self, folder: str, name: str) -> str:
        return self._location.of_clone("local", folder, f"{os.path.basename(name)}.json")

    def _names(self, folder: str) -> list[str]:
        try:
            listed = os.listdir(self._location.of_clone("local", folder))
        except OSError:
            return []
        return sorted(file.removesuffix(".json") for file in listed if file.endswith(".json"))

    def _read(self, folder: str, name: str) -> dict[str, Any]:
        with contextlib.suppress(ValueError, TypeError):
            return dict(json.loads(files.read(self._file(folder, name)) or b"{}"))
        return {}

    def _write(self, folder: str, name: str, content: dict[str, Any]) -> None:
        files.replace(self._file(folder, name), json.dumps(content).encode())
