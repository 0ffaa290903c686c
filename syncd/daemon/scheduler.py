"""Starts each firing when it is due, in a child process, so that no helper delays a query."""

import json
import logging
import subprocess
import threading
import time
from typing import Any

from syncd.base.location import Location
from syncd.daemon.checkouts import find_any_worktree
from syncd.effects.detach import start_detached
from syncd.operations.retry import open_checkout
from syncd.repo.checkout import Checkout
from syncd.triggers.activations import Activations

_log = logging.getLogger(__name__)

# A sleep does not notice that the machine was suspended, or that its clock was set.
_LONGEST_SLEEP = 20.0
_MOST_CHILDREN = 8


class Scheduler:
    def __init__(self, location: Location) -> None:
        self._location = location
        self._activations = Activations(location)
        self._checkout: Checkout | None = None
        self._woken = threading.Event()
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._launched_orders: set[str] = set()
        self._last_polled: dict[str, float] = {}
        self._troubles: dict[str, str] = {}

    def start(self) -> None:
        threading.Thread(target=self._work, daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def tick(self, now: float) -> float | None:
        """Start what is due. Return the seconds until the next look, or None to wait for news."""
        self._children = {
            key: child for key, child in self._children.items() if child.poll() is None
        }
        self._launch_queued()
        if not self._activations.active():
            return None
        next_time = self._launch_due(now)
        if next_time is None:
            return None
        return min(max(next_time - now, 0.01), _LONGEST_SLEEP)

    def wait_for_children(self) -> None:
        for child in list(self._children.values()):
            child.wait()

    def _launch_queued(self) -> None:
        queued = self._activations.queued()
        self._launched_orders &= queued.keys()
        for key, order in queued.items():
            if key not in self._launched_orders and len(self._children) < _MOST_CHILDREN:
                self._launched_orders.add(key)
                self._launch(key, order)

    def _launch_due(self, now: float) -> float | None:
        """Launch the firings that are due, and return when the next one is."""
        from syncd.triggers.due import build_agenda

        due = build_agenda(self._open_checkout(), now, self._last_polled)
        for order in due.orders:
            name = order["directive"]
            self._last_polled[name] = now
            if name not in self._children:
                self._launch(name, order)
            elif not order.get("poll"):
                project = order["project"]
                _log.warning("%s is not fired, as its last firing is still running", project)
        # Saved last. After a crash the order is given again, and its record stops a second firing.
        for name, progress in due.progress.items():
            self._activations.put_progress(name, progress)
        self._log_new_troubles(due.troubles)
        return due.next_time

    def _work(self) -> None:
        while True:
            self._woken.clear()
            try:
                pause = self.tick(time.time())
            except Exception as error:
                self._log_new_troubles({"the scheduler": f"{type(error).__name__}: {error}"})
                self._checkout = None
                pause = _LONGEST_SLEEP / 4
            self._woken.wait(pause)

    def _open_checkout(self) -> Checkout:
        worktree = find_any_worktree(self._location)
        if self._checkout is None or self._checkout.location != worktree:
            self._checkout = open_checkout(worktree)
        return self._checkout

    def _launch(self, key: str, order: dict[str, Any]) -> None:
        # Detached, so that stopping the daemon leaves no firing half done.
        child = start_detached(
            self._open_checkout().location, ["daemon", "order"], stdin=subprocess.PIPE
        )
        self._children[key] = child

        def feed_and_wait() -> None:
            child.communicate(json.dumps(order).encode())
            self.wake()

        threading.Thread(target=feed_and_wait, daemon=True).start()

    def _log_new_troubles(self, troubles: dict[str, str]) -> None:
        for name, trouble in troubles.items() - self._troubles.items():
            _log.warning("%s cannot fire: %s", name, trouble)
        self._troubles = troubles
