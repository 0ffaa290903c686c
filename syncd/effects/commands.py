"""Runs an approved command, within limits on time and output, and leaves no process behind."""

import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import IO, NamedTuple

from syncd.base.wording import clipped
from syncd.effects.arguments import fill_arguments
from syncd.effects.leftovers import remove_on_death
from syncd.effects.place import Place
from syncd.effects.reaper import ID_VARIABLE, kill_descendants, kill_group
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


def run_command(
    runtime: Runtime, command: Command, place: Place, stdin: str, seconds: float
) -> Finished:
    """Run a command to its end. Raises EffectError if it cannot start, or is stopped."""
    runtime.trust.require(command)
    arguments = fill_arguments(command, place)
    command_id = os.urandom(8).hex()
    # Files and not pipes: a child that keeps a pipe open, or never reads one, cannot hold syncd up.
    with (
        remove_on_death("command", command_id),
        tempfile.TemporaryFile() as input_file,
        tempfile.TemporaryFile() as out_file,
        tempfile.TemporaryFile() as err_file,
    ):
        input_file.write(stdin.encode(errors="replace"))
        input_file.seek(0)
        started = time.monotonic()
        try:
            child = subprocess.Popen(
                arguments,
                cwd=place.folder,
                env=_build_environment(place, command_id),
                stdin=input_file,
                stdout=out_file,
                stderr=err_file,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise _explain_failed_start(command, error) from None
        try:
            with remove_on_death("group", str(child.pid)):
                _wait_within_limits(runtime, command, child, (out_file, err_file), seconds)
        except BaseException:
            kill_descendants([command_id])
            raise
        finally:
            kill_group(child.pid)
            child.wait()
        duration_ms = round((time.monotonic() - started) * 1000)
        if child.returncode < 0:
            raise EffectError(f"{_quote(command)} was killed by signal {-child.returncode}")
        return Finished(child.returncode, _read_text(out_file), _read_text(err_file), duration_ms)


def _build_environment(place: Place, command_id: str) -> dict[str, str]:
    environment = environment_without_git() | place.all_variables
    environment[ID_VARIABLE] = command_id
    environment["PWD"] = place.folder
    environment.pop("SYNCD_TRUST", None)
    if place.is_scratch and place.folder != place.root:
        # A scratch folder may lie inside some repository, which git must not find above it.
        environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(place.folder)
    return environment


def _explain_failed_start(command: Command, error: Exception) -> EffectError:
    reason = getattr(error, "strerror", None) or error
    return EffectError(
        f"cannot run `{command.arguments[0]}`: {reason}",
        "give a program on PATH or an executable file, with each argument as an item of its own",
        is_fatal=True,
    )


def _wait_within_limits(
    runtime: Runtime,
    command: Command,
    child: subprocess.Popen[bytes],
    outputs: Sequence[IO[bytes]],
    seconds: float,
) -> None:
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_SECONDS)
        printed_bytes = sum(os.fstat(output.fileno()).st_size for output in outputs)
        if printed_bytes > LARGEST_OUTPUT:
            raise EffectError(f"{_quote(command)} printed more than {LARGEST_OUTPUT_MIB} MiB")
        if runtime.cancelled.is_set():
            raise Cancelled
        if child.returncode is not None:
            return
        if time.monotonic() > deadline:
            message = f"{_quote(command)} ran for more than {seconds:g} s"
            raise EffectError(message, "raise its `timeout`")


def _quote(command: Command) -> str:
    return f"`{clipped(command.what, 100)}`"


def _read_text(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(LARGEST_OUTPUT).decode("utf-8-sig", "replace").replace("\r\n", "\n")
