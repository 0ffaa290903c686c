"""Runs the demo: real git and syncd processes in a scratch repository, with each claim checked."""

import json
import os
import shlex
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.hints import Call, Hint

PATIENCE_SECONDS = 120
_PROGRAMS = {"git": ["git"], "syncd": [sys.executable, "-P", "-m", "syncd"]}
_GIT_CONFIG = "[user]\nname = Demo\nemail = demo@example.invalid\n[init]\ndefaultBranch = main\n"


class Event(TypedDict):
    """Something to show: a scene's title, a remark, a file that was written, or a command."""

    kind: Literal["scene", "remark", "file", "command"]
    text: str
    output: NotRequired[str]
    exit_code: NotRequired[int]
    shown_lines: NotRequired[int]


class Stage:
    """The scratch repository, and what a scene can do in it."""

    def __init__(self, folder: Path, show: Callable[[Event], None]) -> None:
        self.top = folder / "repository"
        self.show = show
        self._environment = _build_environment(folder)

    def say(self, text: str) -> None:
        self.show({"kind": "remark", "text": text})

    def write(self, name: str, content: str) -> None:
        self.write_quietly(name, content)
        self.show({"kind": "file", "text": name, "output": content})

    def write_quietly(self, name: str, content: str) -> None:
        (self.top / name).parent.mkdir(exist_ok=True)
        (self.top / name).write_text(content, encoding="utf-8")

    def run(self, command: str, *, says: str = "", code: int = 0, lines: int | None = None) -> None:
        """Run and show a command, which must exit with `code` and print `says`.

        A reader needs only the first `lines` of its output.
        """
        process = self._execute(command, stderr=subprocess.STDOUT)
        event: Event = {
            "kind": "command",
            "text": command,
            "output": process.stdout,
            "exit_code": process.returncode,
        }
        if lines is not None:
            event["shown_lines"] = lines
        self.show(event)
        if process.returncode != code:
            expected = f"`{command}` to exit with {code}, not {process.returncode}"
            raise _make_failure(expected, process.stdout)
        if says not in process.stdout:
            raise _make_failure(f"`{command}` to print `{says}`", process.stdout)

    def run_quietly(self, command: str) -> str:
        """Run a command, which must succeed, and return its output."""
        process = self._execute(command, stderr=subprocess.PIPE)
        if process.returncode != 0:
            raise _make_failure(f"`{command}` to succeed", process.stderr)
        return process.stdout.strip()

    def read_json(self, command: str) -> Any:
        return json.loads(self.run_quietly(f"{command} --json"))

    def _execute(self, command: str, stderr: int) -> subprocess.CompletedProcess[str]:
        program, *arguments = shlex.split(command)
        try:
            return subprocess.run(
                [*_PROGRAMS[program], *arguments],
                cwd=self.top,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stderr,
                encoding="utf-8",
                errors="replace",
                timeout=PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise _make_failure(f"`{command}` to end within {PATIENCE_SECONDS} s") from None


def expect(holds: bool, expected: str) -> None:
    if not holds:
        raise _make_failure(expected)


def _make_failure(expected: str, output: str = "") -> Fault:
    message = f"the demo expected {expected}"
    if output.strip():
        message += f"; it printed:\n{output.strip()}"
    hint = Hint(Call("demo", keep=True), " leaves the repository for you to look at")
    return Fault(Code.DEMO_FAILED, message, hint)


def _build_environment(home: Path) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "SYNCD_", "XDG_"))
    }
    return inherited | {
        # Only another home hides the user's settings from libgit2, which ignores GIT_CONFIG_GLOBAL.
        "HOME": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        # Python finds a `pip install --user` through the home folder.
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONIOENCODING": "utf-8",
        "SYNCD_PROJECT": "demo",
        "SYNCD_HOOK_WAIT": str(PATIENCE_SECONDS),
    }


@contextmanager
def open_stage(show: Callable[[Event], None], *, keep: bool) -> Iterator[Stage]:
    """Make a scratch repository.

    However the block ends, the daemon is stopped, and the folder is removed unless `keep` is set.
    """
    if shutil.which("git") is None:
        raise Fault(Code.NO_GIT, "the git program is not on PATH", "install git")
    folder = Path(tempfile.mkdtemp(prefix="syncd-demo-")).resolve()
    try:
        stage = Stage(folder, show)
        stage.top.mkdir()
        (folder / ".gitconfig").write_text(_GIT_CONFIG, encoding="utf-8")
        stage.run_quietly("git init")
        try:
            yield stage
        except BaseException:
            with suppress(Fault):  # The first failure is the one to report.
                stage.run_quietly("syncd daemon stop")
            raise
        stage.run_quietly("syncd daemon stop")
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)
