"""Runs an approved command, within limits on time and output, and leaves no process behind."""

import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, NamedTuple

from syncd.base.wording import clipped
from syncd.effects.arguments import fill_arguments
from syncd.effects.feed import Feed
from syncd.effects.leftovers import remove_on_death
from syncd.effects.place import Place
from syncd.effects.reaper import ID_VARIABLE, find_descendants, kill_descendants, kill_group
from syncd.effects.runtime import (
    LARGEST_OUTPUT,
    LARGEST_OUTPUT_MIB,
    Cancelled,
    EffectError,
    Runtime,
)
from syncd.effects.trust import Command
from syncd.storage.git.program import environment_without_git

_LONGEST_TAIL = 1500
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2


class Finished(NamedTuple):
    """A command that ran to its end, with its exit code and what it printed."""

    code: int
    out: str
    err: str
    duration_ms: int

    def output_tail(self, mask: Callable[[str], str]) -> str:
        """Return the end of both streams, for a message."""
        streams = [stream.strip() for stream in (self.out, self.err)]
        # Masked before it is cut, since half of a secret would get past the mask.
        output = mask("\n".join(filter(None, streams)))
        if len(output) <= _LONGEST_TAIL:
            return output
        return "..." + output[-_LONGEST_TAIL:]


class Launch(NamedTuple):
    """All that a program is started with."""

    name: str  # The program as the user wrote it.
    arguments: Sequence[str]
    folder: str
    environment: Mapping[str, str]
    stdin: str | Feed


class Running(NamedTuple):
    """A program that has been started, and the files that it prints to."""

    child: subprocess.Popen[bytes]
    command_id: str
    out_file: IO[bytes]
    err_file: IO[bytes]

    def wait_briefly(self) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(_POLL_SECONDS)

    def count_printed_bytes(self) -> int:
        return sum(os.fstat(file.fileno()).st_size for file in (self.out_file, self.err_file))

    def end_all(self) -> None:
        """End the program and all that it started. They get a moment to let go of their locks."""
        import psutil

        processes = find_descendants([self.command_id])
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.child.wait(_GRACE_SECONDS)
        finally:
            # One that has dropped the variable could not be found again, now that it has no parent.
            for process in processes:
                with contextlib.suppress(psutil.Error):
                    process.kill()
        kill_descendants([self.command_id])


def run_command(
    runtime: Runtime, command: Command, place: Place, stdin: str | Feed, seconds: float
) -> Finished:
    """Run a command to its end. Raises EffectError if it cannot start, or is stopped."""
    runtime.trust.require(command)
    arguments = fill_arguments(command, place)
    started = time.monotonic()
    launch = Launch(command.arguments[0], arguments, place.folder, build_environment(place), stdin)
    with start_program(launch) as running:
        _wait_within_limits(runtime, command, running, stdin, seconds)
        duration_ms = round((time.monotonic() - started) * 1000)
        kill_group(running.child.pid)  # So that nothing prints while the output is read.
        code = running.child.returncode
        out = read_output(running.out_file)
        err = read_output(running.err_file)
    if code < 0:
        raise EffectError(f"{_quote(command)} was killed by signal {-code}")
    return Finished(code, out, err, duration_ms)


@contextlib.contextmanager
def start_program(launch: Launch) -> Iterator[Running]:
    """Start a program that has been approved. It outlives neither the block nor syncd."""
    command_id = os.urandom(8).hex()
    all_ids = [*launch.environment.get(ID_VARIABLE, "").split(), command_id]
    # Files and not pipes: a child that keeps a pipe open, or never reads one, cannot hold syncd up.
    with (
        remove_on_death("command", command_id),
        _open_input(launch.stdin) as input_file,
        tempfile.TemporaryFile() as out_file,
        tempfile.TemporaryFile() as err_file,
    ):
        try:
            child = subprocess.Popen(
                launch.arguments,
                cwd=launch.folder,
                env={**launch.environment, ID_VARIABLE: " ".join(all_ids)},
                stdin=input_file,
                stdout=out_file,
                stderr=err_file,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise _explain_failed_start(launch.name, error) from None
        try:
            with remove_on_death("group", str(child.pid)):
                yield Running(child, command_id, out_file, err_file)
        except BaseException:
            kill_descendants([command_id])
            raise
        finally:
            kill_group(child.pid)
            child.wait()


@contextlib.contextmanager
def _open_input(stdin: str | Feed) -> Iterator[IO[bytes]]:
    if isinstance(stdin, Feed):
        yield stdin.reader
        return
    with tempfile.TemporaryFile() as file:
        file.write(stdin.encode(errors="replace"))
        file.seek(0)
        yield file


def build_environment(place: Place) -> dict[str, str]:
    environment = environment_without_git()
    environment.pop("SYNCD_TRUST", None)
    environment |= place.all_variables
    environment["PWD"] = place.folder
    if place.is_scratch and place.folder != place.root:
        # A scratch folder may lie inside some repository, which git must not find above it.
        environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(place.folder)
    return environment


def read_output(output: IO[bytes]) -> str:
    """Return what a program that has ended printed to a file."""
    output.seek(0)
    return output.read(LARGEST_OUTPUT).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _explain_failed_start(program: str, error: Exception) -> EffectError:
    reason = getattr(error, "strerror", None) or error
    return EffectError(
        f"cannot run `{program}`: {reason}",
        "give a program on PATH or an executable file, with each argument as an item of its own",
        is_fatal=True,
    )


def _wait_within_limits(
    runtime: Runtime, command: Command, running: Running, stdin: str | Feed, seconds: float
) -> None:
    deadline = time.monotonic() + seconds
    while True:
        if isinstance(stdin, Feed) and stdin.is_open:
            stdin.send_some(_POLL_SECONDS)
            running.child.poll()
        else:
            running.wait_briefly()
        if running.count_printed_bytes() > LARGEST_OUTPUT:
            raise EffectError(f"{_quote(command)} printed more than {LARGEST_OUTPUT_MIB} MiB")
        if runtime.cancelled.is_set():
            raise Cancelled
        if running.child.returncode is not None:
            return
        if time.monotonic() > deadline:
            message = f"{_quote(command)} ran for more than {seconds:g} s"
            raise EffectError(message, "raise its `timeout`")


def _quote(command: Command) -> str:
    return f"`{clipped(command.what, 100)}`"
