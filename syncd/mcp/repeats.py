"""Gives a repeated `done` the result of the gate that the first call ran.

A client may give up on a call while its gate goes on, and the agent then calls again, often with no
`visit`. So each gate leaves a receipt that says which visit it was for. Receipts are files, since
some clients start a new server after a timeout.
"""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from syncd.base import files
from syncd.base.actor import read_given_name
from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.errors import Refusal, SyncdError, decode_error, encode_error
from syncd.base.gate_watcher import GateWatcher, watching_gates
from syncd.base.hints import Hint
from syncd.mcp.progress import Progress
from syncd.operations.dispatch import Dispatcher
from syncd.storage.git.work_tree import inspect_work_tree

Reply = dict[str, Any]

# Some clients give up without a word, so the reply to a longer call may never have arrived.
_SHORTEST_CLIENT_TIMEOUT = 10
_POLL_SECONDS = 0.1
_LIFETIME_SECONDS = 24 * 3600
_REPEATED = (
    "this is the result of your earlier call, whose gate ran to its end; "
    "this call ran nothing and used no retry"
)


class Receipt(msgspec.Struct):
    """What one call's gate does, or did."""

    visit: str | None
    criterion: str | None = None  # The one that is being checked.
    ended: float | None = None
    is_delivered: bool = False  # Whether the agent has surely been given the result.
    position: list[str | None] = []  # Where the call left the walk.
    work_tree_hash: str | None = None  # Kept if other work could be tried again.
    warnings: list[str] = []
    error: tuple[int, dict[str, Any]] | None = None  # Its exit code and JSON.


class GatedCall(GateWatcher):
    """One call of `done`. `run` performs it with the arguments that it is given."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        arguments: Mapping[str, Any],
        progress: Progress,
        run: Callable[[dict[str, Any]], Reply],
    ) -> None:
        self._dispatcher = dispatcher
        self._arguments = dict(arguments)
        self._progress = progress
        self._run = run
        self._receipt: Receipt | None = None
        self._folder = dispatcher.location.worktree_path("local", "receipts")
        self._file = os.path.join(self._folder, _name_request(arguments))

    def perform(self) -> Reply:
        files.remove_older_than(self._folder, _LIFETIME_SECONDS)
        with self._take_turn():
            earlier = self._load()
            reply = self._replay(earlier) if earlier and self._is_repeat_of(earlier) else None
            return reply or self._run_anew()

    def begin_gate(self, visit: str | None) -> None:
        self._receipt = Receipt(visit)
        self._save(self._receipt)

    def begin_criterion(self, words: str) -> None:
        self._progress.say(words)
        if self._receipt:
            self._receipt.criterion = words
            self._save(self._receipt)

    @contextmanager
    def _take_turn(self) -> Iterator[None]:
        """Wait for a call that makes the same request, and pass on what its gate is checking."""
        lock = FileLock(f"{self._file}.lock")
        try:
            os.makedirs(self._folder, exist_ok=True)
            self._wait_for(lock)
        except OSError:
            pass  # The operation will say what is wrong with the disk.
        try:
            yield
        finally:
            lock.release()

    def _wait_for(self, lock: FileLock) -> None:
        criterion = None
        while True:
            with suppress(Timeout):
                lock.acquire(timeout=_POLL_SECONDS, poll_interval=0.01)
                return
            if self._progress.is_abandoned.is_set():
                raise Refusal(Code.BEING_EVALUATED, "the call was cancelled while it waited")
            running = self._load()
            if running and running.ended is None and running.criterion not in (None, criterion):
                criterion = running.criterion
                self._progress.say(criterion)

    def _is_repeat_of(self, earlier: Receipt) -> bool:
        """Tell a repeat from a new try: that follows a result which was delivered, or new work."""
        if earlier.ended is None or self._arguments.get("visit") not in (None, earlier.visit):
            return False
        if self._progress.arrived <= earlier.ended <= time.time():
            return True  # This call came while the gate ran.
        return not earlier.is_delivered and earlier.work_tree_hash in (None, self._hash_work_tree())

    def _replay(self, earlier: Receipt) -> Reply | None:
        """Return the earlier call's result. None if the walk has moved on since."""
        if earlier.error:
            self._note_delivery(earlier)
            error = decode_error(*earlier.error)
            raise error.with_hint(Hint("this is how your earlier call ended; ", error.remedy))
        try:
            reply = self._run(self._arguments | {"visit": earlier.visit})
        except Refusal:
            return None
        if _describe_position(reply) != earlier.position:
            return None
        self._note_delivery(earlier)
        warnings = [_REPEATED, *earlier.warnings, *reply["warnings"]]
        return reply | {"warnings": list(dict.fromkeys(warnings))}

    def _run_anew(self) -> Reply:
        try:
            with watching_gates(self):
                reply = self._run(self._arguments)
        except SyncdError as error:
            if self._receipt:
                self._receipt.error = (error.exit_code, encode_error(error))
                self._close(self._receipt, can_try_again=True)
            raise
        if self._receipt:
            self._receipt.position = _describe_position(reply)
            self._receipt.warnings = reply["warnings"]
            self._close(self._receipt, can_try_again=_is_back_at_step(reply))
        return reply

    def _close(self, receipt: Receipt, *, can_try_again: bool) -> None:
        if can_try_again:
            receipt.work_tree_hash = self._hash_work_tree()
        receipt.ended = time.time()
        receipt.is_delivered = self._will_be_delivered(receipt)
        self._save(receipt)

    def _note_delivery(self, receipt: Receipt) -> None:
        if self._will_be_delivered(receipt):
            receipt.is_delivered = True
            self._save(receipt)

    def _will_be_delivered(self, receipt: Receipt) -> bool:
        """Return whether the agent is sure to get this call's reply."""
        is_quick = time.time() - self._progress.arrived <= _SHORTEST_CLIENT_TIMEOUT
        # After an error, a needless new try costs no retry.
        return bool(is_quick or receipt.error) and not self._progress.is_abandoned.is_set()

    def _hash_work_tree(self) -> str:
        try:
            work_tree = inspect_work_tree(self._dispatcher.checkout().store)
        except (OSError, SyncdError):
            return os.urandom(8).hex()  # What cannot be read is not known to be the same.
        return digest(json.dumps([work_tree.commit, work_tree.files], sort_keys=True).encode())

    def _load(self) -> Receipt | None:
        try:
            return msgspec.convert(json.loads(files.read(self._file) or b""), Receipt)
        except (OSError, ValueError):
            return None

    def _save(self, receipt: Receipt) -> None:
        with suppress(OSError):  # The gate's own record matters more.
            files.replace(self._file, json.dumps(msgspec.to_builtins(receipt)).encode())


def _name_request(arguments: Mapping[str, Any]) -> str:
    """Name what a call asks for. A repeat may add or drop the visit, and reword the note."""
    request = [read_given_name(), arguments["step"], arguments.get("project")]
    request += [arguments.get("outcome", "success"), arguments.get("set", {})]
    return digest(json.dumps(request, sort_keys=True).encode())[:24]


def _describe_position(reply: Reply) -> list[str | None]:
    return [reply["status"], reply["step"], reply["visit"]]


def _is_back_at_step(reply: Reply) -> bool:
    """Return whether the same step may be reported again, as after a failure or in a loop."""
    previous = reply["previous"]
    return previous is None or previous["outcome"] != "success" or previous["step"] == reply["step"]
