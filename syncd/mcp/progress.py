"""Tells a client how a slow call is going, which keeps most clients from timing out."""

import asyncio
import itertools
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from mcp.server.mcpserver import Context

Result = TypeVar("Result")

_HEARTBEAT_SECONDS = 1


class Progress:
    """The link between a call's thread and the client that waits for it."""

    def __init__(self) -> None:
        self.arrived = time.time()
        self.is_abandoned = threading.Event()  # The client has cancelled the call, or has gone.
        self._loop = asyncio.get_running_loop()
        self._news: asyncio.Queue[str | None] = asyncio.Queue()  # None says that the call is over.

    def say(self, words: str | None) -> None:
        """Say what the call does now. Any thread may."""
        with suppress(RuntimeError):  # The server has stopped, and only lets its calls end.
            self._loop.call_soon_threadsafe(self._news.put_nowait, words)

    async def wait_for(self, call: Future[Result], context: Context[Any, Any] | None) -> Result:
        """Report until the call ends. Cancelling this leaves a call that has begun to finish."""
        call.add_done_callback(lambda _: self.say(None))
        words: str | None = "Working"
        try:
            for count in itertools.count(1):
                with suppress(TimeoutError):
                    async with asyncio.timeout(_HEARTBEAT_SECONDS):
                        words = await self._news.get()
                if words is None:
                    break
                if context:
                    await context.report_progress(count, message=words)
        except asyncio.CancelledError:
            self.is_abandoned.set()
            call.cancel()
            raise
        return call.result()
