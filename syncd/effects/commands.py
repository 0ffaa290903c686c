"""Runs an approved command, within limits on its time and output, and leaves none of its processes behind."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NamedTuple

from syncd.base.replies.core import Value
from syncd.base.wording import clipped
from syncd.core.definitions.source import under
from syncd.core.definitions.state import literal
from syncd.core.definitions.templates import PLACEHOLDER
from syncd.effects.runtime import LARGEST_OUTPUT, Cancelled, EffectError, Runtime
from syncd.effects.trust import Command
from syncd.storage.git.program import environment_without_git

# Every descendant inherits this, so one that has left the process group can still be found.
MARK = "SYNCD_COMMAND_ID"
_INTERPRETER = re.compile(r"((ba|da|z|k|fi|c)?sh|python[\d.]*|node|perl|ruby|pwsh)(\.exe)?")
_HARMLESS = re.compile(r"[\w@%+=:,./-]*")


class Place(NamedTuple):
    """Where a command runs. `root` is the top of the repository's files."""

    folder: str
    root: str
    variables: Mapping[str, str] = {}
    values: Mapping[str, Value] = {}
    is_scratch: bool = True  # A scratch folder's files are the case's own. Elsewhere the inputs in `root` come first.


class Finished(NamedTuple):
    code: int
    out: str
    err: str
    duration_ms: int

    def last_words(self, mask: Callable[[str], str]) -> str:
        """Masked before it is cut, since half of a secret would get past the mask."""
        said = mask("\n".join(part.strip() for part in (self.out, self.err) if part.strip()))
        return said if len(said) <= 1500 else "..." + said[-1500:]


def run_command(
    world: Runtime, command: Command, place: Place, stdin: str, seconds: float
) -> Finished:
    world.trust.require(command)
    variables = {"SYNCD_ROOT": place.root, **place.variables}
    arguments = [
        _filled(command, number, place, variables) for number in range(len(command.arguments))
    ]
    mark = os.urandom(8).hex()
    environment = environment_without_git() | variables | {MARK: mark, "PWD": place.folder}
    environment.pop("SYNCD_TRUST", None)
    if place.is_scratch and place.folder != place.root:
        # A scratch folder may lie inside some repository, which git must not find by looking upward.
        environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(place.folder)
    # Files and not pipes: a child that keeps a pipe open, or never reads one, cannot hold syncd up.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        started = time.monotonic()
        try:
            child = subprocess.Popen(
                arguments,
                cwd=place.folder,
                env=environment,
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", None) or error
            hint = "give a program on PATH or an executable file, with each argument as an item of its own"
            raise EffectError(
                f"cannot run `{command.arguments[0]}`: {why}", hint, is_fatal=True
            ) from None
        try:
            _watch(world, child, command, (out, err), started + seconds, seconds)
        except BaseException:
            _end_marked(mark)
            raise
        finally:
            _end_group(child)
        duration = round((time.monotonic() - started) * 1000)
        if child.returncode < 0:
            raise EffectError(
                f"`{clipped(command.what, 100)}` was killed by signal {-child.returncode}"
            )
        return Finished(child.returncode, _text(out), _text(err), duration)


def _filled(command: Command, number: int, place: Place, variables: Mapping[str, str]) -> str:
    """One argument. A value fills part of it and never becomes another, nor the program."""
    argument = command.arguments[number]

    def value(found: re.Match[str]) -> str:
        key = found[2]
        if found[1]:
            return found[0][1:]
        if key in variables:
            return variables[key]
        if key not in place.values and key.isupper():
            return found[0]  # It is meant for a shell that the command starts.
        if key not in place.values or number == 0:
            why = "cannot name the program" if number == 0 else "is not in the state"
            raise EffectError(f"${{{key}}} {why}", f"to pass it as it stands, write $${{{key}}}")
        filling = place.values[key]
        if not isinstance(filling, str):
            return literal(filling)
        _require_inert(command.arguments[:number], key, filling, is_at_the_start=found.start() == 0)
        return filling

    if (
        names_a_file(argument, number)
        and "$" not in argument
        and not (place.is_scratch and os.path.lexists(os.path.join(place.folder, argument)))
    ):
        name = under(argument)
        if any(f"{file}/".startswith(f"{name}/") for file in command.inputs):
            return os.path.join(place.root, name)
        if number == 0:
            return os.path.join(place.root if place.is_scratch else place.folder, name)
    return PLACEHOLDER.sub(value, argument)


def _require_inert(before: Sequence[str], key: str, text: str, is_at_the_start: bool) -> None:
    """Text must not turn into code, or into an option."""
    is_after_an_option = before[-1].startswith("-")
    is_interpreted = any(_INTERPRETER.fullmatch(os.path.basename(one)) for one in before[-4:-1])
    if (
        is_interpreted
        and re.fullmatch(r"-[a-z]*[ce]", before[-1])
        and not _HARMLESS.fullmatch(text)
    ):
        raise EffectError(
            f"the value of ${{{key}}} would be read as code",
            'pass it as a later argument, such as "$1"',
        )
    if is_at_the_start and re.match(r"-\D", text) and not (is_after_an_option or "--" in before):
        raise EffectError(
            f"the value of ${{{key}}} would be read as an option", "put `--` before it"
        )


def names_a_file(argument: str, number: int) -> bool:
    """A program with no slash in its name is looked up on PATH, as a shell would."""
    return "/" in argument or (number > 0 and argument != "")


def _watch(
    world: Runtime,
    child: "subprocess.Popen[bytes]",
    command: Command,
    outputs: tuple[IO[bytes], ...],
    deadline: float,
    seconds: float,
) -> None:
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.05)
        if sum(os.fstat(stream.fileno()).st_size for stream in outputs) > LARGEST_OUTPUT:
            raise EffectError(
                f"`{clipped(command.what, 100)}` printed more than {LARGEST_OUTPUT // 2**20} MiB"
            )
        if world.cancelled.is_set():
            raise Cancelled
        if child.returncode is not None:
            return
        if time.monotonic() > deadline:
            raise EffectError(
                f"`{clipped(command.what, 100)}` ran for more than {seconds:g} s",
                "raise its `timeout`",
            )


def _end_group(child: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def _end_marked(mark: str) -> None:
    import psutil

    marked = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(MARK) == mark:
                marked += [process, *process.children(recursive=True)]
    for process in marked:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read(LARGEST_OUTPUT).decode("utf-8-sig", "replace").replace("\r\n", "\n")
