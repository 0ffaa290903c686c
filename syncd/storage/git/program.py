"""Runs the `git` program."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location

# git sets these for its hooks. Passed on, they would aim a child at the wrong repository, index or author.
_ABOUT_THE_CALLER = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_DATE",
    "GIT_REFLOG_ACTION",
)


def git_environment() -> dict[str, str]:
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(_ABOUT_THE_CALLER)
    }
    return kept | {"GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}


def users_authorship() -> dict[str, str]:
    """For a commit that the user asked for. In CI the environment is often all that names them."""
    return {
        name: os.environ[name]
        for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL")
        if name in os.environ
    }


def environment_without_git() -> dict[str, str]:
    """For a child that is not git. Only the choice of config files is kept."""
    kept = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name in kept
    }


def git_command(location: Location, *arguments: str) -> list[str]:
    return [
        "git",
        "-C",
        location.top,
        f"--git-dir={location.git_dir}",
        f"--work-tree={location.top}",
        *arguments,
    ]


@contextmanager
def needing_git() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Fault(Code.NO_GIT, "the git program is not on PATH", "install git") from None


def start(location: Location, *arguments: str) -> "subprocess.Popen[bytes]":
    """With a pipe each way."""
    command, pipe = git_command(location, *arguments), subprocess.PIPE
    with needing_git():
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=git_environment()
        )


def attempt(
    location: Location,
    *arguments: str,
    extra: Mapping[str, str] | None = None,
    given: bytes | None = None,
    is_detached: bool = False,
) -> subprocess.CompletedProcess[bytes]:
    with needing_git():
        return subprocess.run(
            git_command(location, *arguments),
            input=given or b"",
            capture_output=True,
            env=git_environment() | dict(extra or {}),
            start_new_session=is_detached,
        )


def output(location: Location, *arguments: str, **options: Any) -> bytes:
    done = attempt(location, *arguments, **options)
    if done.returncode:
        name = next(one for one in arguments if not one.startswith("-") and "=" not in one)
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        said = "\n".join(line for line in lines if not line.startswith("warning: core.fsync"))
        if is_about_a_promisor(said):
            raise unfetched(said)
        hint = "check permissions and free space, and see whether `git status` works here"
        raise Fault(Code.GIT_FAILED, f"git {name} failed: {said}", hint)
    return done.stdout


def is_about_a_promisor(said: str) -> bool:
    return "from promisor remote" in said


def unfetched(said: str) -> Fault:
    """The first line has the cause. Those after it follow from that."""
    cause = said.strip().partition("\n")[0].removeprefix("fatal: ") or "git gave no reason"
    message = f"this partial clone lacks files that are needed, and cannot fetch them: {cause}"
    return Fault(
        Code.REMOTE_FAILED,
        message,
        "once `git fetch` works, try again; what has been fetched stays",
    )


def answer(location: Location, *arguments: str, **options: Any) -> str | None:
    """One line from git, or None where it has none to give."""
    done = attempt(location, *arguments, **options)
    return None if done.returncode else os.fsdecode(done.stdout).rstrip("\n")


def is_enabled(location: Location, setting: str) -> bool:
    return answer(location, "config", "--type=bool", setting) == "true"


def fields(raw: bytes) -> list[str]:
    """The output of a command that was given -z."""
    return os.fsdecode(raw).split("\0")[:-1]


def identity(location: Location) -> tuple[str, str]:
    """The committer's name and email. An agent's container often has none, and its records count all the same."""
    line = answer(location, "var", "GIT_COMMITTER_IDENT")
    if line is None:
        return "syncd", "syncd@localhost"
    name, _, rest = line.encode(errors="replace").decode().partition("<")
    return name.strip(), rest.partition(">")[0] or "unknown"


def empty_tree(location: Location) -> str:
    return output(location, "hash-object", "-t", "tree", "--stdin").decode().strip()
