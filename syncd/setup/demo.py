"""The demo: real git and real syncd processes in a scratch repository, with every claim checked as it is made."""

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

PATIENCE_SECONDS = 120
_PROGRAMS = {"git": ["git"], "syncd": [sys.executable, "-P", "-m", "syncd"]}
_GIT_CONFIG = "[user]\nname = Demo\nemail = demo@example.invalid\n[init]\ndefaultBranch = main\n"


class Event(TypedDict):
    """Something to show: a scene's title, a remark, a file that was written, or a command that was run."""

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
        self._environment = _environment(folder)

    def say(self, text: str) -> None:
        self.show({"kind": "remark", "text": text})

    def write(self, name: str, content: str, quietly: bool = False) -> None:
        (self.top / name).write_text(content, encoding="utf-8")
        if not quietly:
            self.show({"kind": "file", "text": name, "output": content})

    def run(self, command: str, says: str = "", code: int = 0, lines: int | None = None) -> None:
        """Shows a command, which must exit with `code` and print `says`. A reader needs only its first `lines`."""
        done = self._execute(command, subprocess.STDOUT)
        event: Event = {
            "kind": "command",
            "text": command,
            "output": done.stdout,
            "exit_code": done.returncode,
        }
        if lines is not None:
            event["shown_lines"] = lines
        self.show(event)
        expect(
            done.returncode == code,
            f"`{command}` to exit with {code}, not {done.returncode}",
            done.stdout,
        )
        expect(says in done.stdout, f"`{command}` to print `{says}`", done.stdout)

    def quietly(self, command: str) -> str:
        done = self._execute(command, subprocess.PIPE)
        expect(done.returncode == 0, f"`{command}` to succeed", done.stderr)
        return done.stdout.strip()

    def ask(self, command: str) -> Any:
        return json.loads(self.quietly(f"{command} --json"))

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
            raise _failure(f"`{command}` to end within {PATIENCE_SECONDS} s") from None


def expect(holds: bool, what: str, seen: str = "") -> None:
    if not holds:
        raise _failure(what, seen)


def _failure(what: str, seen: str = "") -> Fault:
    message = f"the demo expected {what}" + (
        f"; it printed:\n{seen.strip()}" if seen.strip() else ""
    )
    return Fault(
        Code.DEMO_FAILED, message, "`syncd demo --keep` leaves the repository for you to look at"
    )


def _environment(home: Path) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "SYNCD_", "XDG_"))
    }
    return kept | {
        # libgit2 ignores GIT_CONFIG_GLOBAL, so only another home hides the user's settings from both gits.
        "HOME": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        # Python finds a `pip install --user` through the home folder.
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONIOENCODING": "utf-8",
        "SYNCD_PROJECT": "demo",
        "SYNCD_HOOK_WAIT": str(PATIENCE_SECONDS),
    }


@contextmanager
def open_stage(show: Callable[[Event], None], keep: bool) -> Iterator[Stage]:
    """However the block ends, the daemon is stopped and, unless it is to be kept, the folder is removed."""
    if shutil.which("git") is None:
        raise Fault(Code.NO_GIT, "the git program is not on PATH", "install git")
    folder = Path(tempfile.mkdtemp(prefix="syncd-demo-")).resolve()
    try:
        stage = Stage(folder, show)
        stage.top.mkdir()
        (folder / ".gitconfig").write_text(_GIT_CONFIG, encoding="utf-8")
        stage.quietly("git init")
        try:
            yield stage
        except BaseException:
            with suppress(Fault):  # The first failure is the one to report.
                stage.quietly("syncd daemon stop")
            raise
        stage.quietly("syncd daemon stop")
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)
