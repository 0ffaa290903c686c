"""Starts each firing when it is due, as a child process, so that a slow helper never delays a query."""

import json
import logging
import subprocess
import threading
import time
from typing import Any

from syncd.base.location import Location
from syncd.daemon.pool import any_worktree
from syncd.effects.detach import start_detached
from syncd.repo.checkout import Checkout
from syncd.triggers.activations import Activations

_log = logging.getLogger(__name__)

# A sleep does not notice that the machine was suspended, or that its clock was set.
_LONGEST_SLEEP = 20.0
_MOST_CHILDREN = 8


class Scheduler:
    def __init__(self, location: Location) -> None:
        self._location = location
        self._store = Activations(location)
        self._checkout: Checkout | None = None
        self._stirred = threading.Event()
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._taken: set[str] = set()
        self._polled: dict[str, float] = {}
        self._troubles: dict[str, str] = {}

    def start(self) -> None:
        threading.Thread(target=self._work, daemon=True).start()

    def wake(self) -> None:
        self._stirred.set()

    def tick(self, now: float) -> float | None:
        """Starts what is due at that time. Returns how long until it should look again, or None to wait for news."""
        self._children = {
            key: child for key, child in self._children.items() if child.poll() is None
        }
        queued = self._store.queued()
        self._taken &= queued.keys()
        for key, order in queued.items():
            if key not in self._taken and len(self._children) < _MOST_CHILDREN:
                self._taken.add(key)
                self._launch(key, order)
        if not self._store.active():
            return None
        from syncd.triggers.due import agenda

        found = agenda(self._open(), now, self._polled)
        for order in found.orders:
            name = order["directive"]
            self._polled[name] = now
            if name not in self._children:
                self._launch(name, order)
            elif not order.get("poll"):
                _log.warning(
                    "%s is not fired, as its last firing is still running", order["project"]
                )
        # Saved last: after a crash the order is given again, and its record keeps it from firing twice.
        for name, progress in found.progress.items():
            self._store.put_progress(name, progress)
        self._tell(found.troubles)
        return (
            None
            if found.next_time is None
            else min(max(found.next_time - now, 0.01), _LONGEST_SLEEP)
        )

    def wait_for_children(self) -> None:
        for child in list(self._children.values()):
            child.wait()

    def _work(self) -> None:
        while True:
            self._stirred.clear()
            try:
                pause = self.tick(time.time())
            except Exception as error:
                self._tell({"the scheduler": f"{type(error).__name__}: {error}"})
                self._checkout, pause = None, _LONGEST_SLEEP / 4
            self._stirred.wait(pause)

    def _open(self) -> Checkout:
        place = any_worktree(self._location)
        if self._checkout is None or self._checkout.location != place:
            self._checkout = Checkout(place)
        return self._checkout

    def _launch(self, key: str, order: dict[str, Any]) -> None:
        # Detached, so that stopping the daemon leaves no firing half done.
        child = start_detached(self._open().location, ["daemon", "order"], stdin=subprocess.PIPE)
        self._children[key] = child

        def see_through() -> None:
            child.communicate(json.dumps(order).encode())
            self.wake()

        threading.Thread(target=see_through, daemon=True).start()

    def _tell(self, troubles: dict[str, str]) -> None:
        for name, trouble in troubles.items() - self._troubles.items():
            _log.warning("%s cannot fire: %s", name, trouble)
        self._troubles = troubles
