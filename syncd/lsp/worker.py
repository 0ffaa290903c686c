"""The one thread that reads definitions, so that the protocol never waits for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any

from syncd.lsp.memo import Interrupted


class Worker:
    """Runs jobs in order. Whenever there is none, it calls `catch_up`.

    That returns the seconds until it wants to be called again, or None for after the next job.
    It raises Interrupted to give way to a job.
    """

    def __init__(self, catch_up: Callable[[], float | None]) -> None:
        self._catch_up = catch_up
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((job, future))
        return future

    def has_jobs(self) -> bool:
        return not self._jobs.empty()

    def _work(self) -> None:
        wait: float | None = None
        while True:
            try:
                job, future = self._jobs.get(timeout=wait)
            except Empty:
                wait = self._try_to_catch_up()
                continue
            wait = 0
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    def _try_to_catch_up(self) -> float | None:
        try:
            return self._catch_up()
        except Interrupted:
            return 0
