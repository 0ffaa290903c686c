"""Runs the `git` program."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location

# git sets these for its hooks. They would aim a child at the wrong repository, index or author.
_HOOK_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_DATE",
    "GIT_REFLOG_ACTION",
)
# These would change what git makes of syncd's arguments, or what it answers and when.
_BEHAVIOUR_VARIABLES = (
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_ATTR_SOURCE",
    "GIT_CONFIG",
    "GIT_FLUSH",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_REPLACE_REF_BASE",
    "GIT_NO_REPLACE_OBJECTS",
)
_AUTHOR_VARIABLES = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL")
_CONFIG_FILE_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class Identity(NamedTuple):
    name: str
    email: str


def git_environment() -> dict[str, str]:
    """Return the environment for a child that is git."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_HOOK_VARIABLES) and name not in _BEHAVIOUR_VARIABLES
    }
    return kept | {"GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}


def author_environment() -> dict[str, str]:
    """Return the variables that name the author of a commit that the user asked for.

    In CI they are often all that names the user.
    """
    return {name: os.environ[name] for name in _AUTHOR_VARIABLES if name in os.environ}


def environment_without_git() -> dict[str, str]:
    """Return the environment for any other child. It keeps only git's choice of config files."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name in _CONFIG_FILE_VARIABLES
    }


def git_command(location: Location, *arguments: str) -> list[str]:
    where = ["-C", location.top, f"--git-dir={location.git_dir}", f"--work-tree={location.top}"]
    return ["git", *where, *arguments]


def config_options(*settings: str) -> list[str]:
    """Return the options that give each `name=value` to one command."""
    return [word for setting in settings for word in ("-c", setting)]


def literal_paths(paths: Iterable[str]) -> list[str]:
    """Return pathspecs in which no character is a wildcard."""
    return [f":(literal){path}" for path in paths]


def encode_lines(lines: Iterable[str]) -> bytes:
    """Return the input for a command that is given --stdin."""
    return "".join(f"{line}\n" for line in lines).encode()


def join_fields(fields: Iterable[str]) -> bytes:
    """Return the input for a command that is given --stdin and -z."""
    return os.fsencode("".join(f"{field}\0" for field in fields))


def split_fields(raw: bytes) -> list[str]:
    """Split the output of a command that was given -z."""
    return os.fsdecode(raw).split("\0")[:-1]


@contextmanager
def require_git() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Fault(Code.NO_GIT, "the git program is not on PATH", "install git") from None


def start(location: Location, *arguments: str) -> "subprocess.Popen[bytes]":
    """Start git, with a pipe each way."""
    with require_git():
        return subprocess.Popen(
            git_command(location, *arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=git_environment(),
        )


def attempt(
    location: Location,
    *arguments: str,
    extra: Mapping[str, str] | None = None,
    given: bytes | None = None,
    is_detached: bool = False,
    is_isolated: bool = False,
) -> subprocess.CompletedProcess[bytes]:
    """Run git, which may fail. `extra` adds to its environment, and `given` is its input.

    If it `is_isolated`, it gets none of the user's GIT_ variables but the path to git's programs.
    """
    environment = git_environment()
    if is_isolated:
        for name in os.environ:
            if name.startswith("GIT_") and name != "GIT_EXEC_PATH":
                environment.pop(name, None)
    with require_git():
        return subprocess.run(
            git_command(location, *arguments),
            input=given or b"",
            capture_output=True,
            env=environment | dict(extra or {}),
            start_new_session=is_detached,
        )


def output(location: Location, *arguments: str, **options: Any) -> bytes:
    """Run git and return its output. Raises Fault if it fails."""
    result = attempt(location, *arguments, **options)
    if result.returncode == 0:
        return result.stdout
    lines = result.stderr.decode(errors="replace").strip().splitlines()
    stderr = "\n".join(line for line in lines if not line.startswith("warning: core.fsync"))
    if is_promisor_failure(stderr):
        raise promisor_error(stderr)
    command = next(word for word in arguments if not word.startswith("-") and "=" not in word)
    raise Fault(
        Code.GIT_FAILED,
        f"git {command} failed: {stderr}",
        "check permissions and free space, and see whether `git status` works here",
    )


def answer(location: Location, *arguments: str, **options: Any) -> str | None:
    """Run git and return its output as text, or None if it fails."""
    result = attempt(location, *arguments, **options)
    return None if result.returncode else os.fsdecode(result.stdout).rstrip("\n")


def is_promisor_failure(stderr: str) -> bool:
    """Return whether git failed because a partial clone could not fetch what it lacks."""
    return "from promisor remote" in stderr


def promisor_error(stderr: str) -> Fault:
    # The first line has the cause. Those after it follow from that.
    cause = stderr.strip().partition("\n")[0].removeprefix("fatal: ") or "git gave no reason"
    return Fault(
        Code.REMOTE_FAILED,
        f"this partial clone lacks files that are needed, and cannot fetch them: {cause}",
        "once `git fetch` works, try again; what has been fetched stays",
    )


def is_enabled(location: Location, setting: str) -> bool:
    return answer(location, "config", "--type=bool", setting) == "true"


def read_identity(location: Location) -> Identity:
    """Return the committer's name and email."""
    line = answer(location, "var", "GIT_COMMITTER_IDENT")
    if line is None:
        # An agent's container often has none, and its records count all the same.
        return Identity("syncd", "syncd@localhost")
    name, _, rest = line.encode(errors="replace").decode().partition("<")
    return Identity(name.strip(), rest.partition(">")[0] or "unknown")


def hash_empty_tree(location: Location) -> str:
    return output(location, "hash-object", "-t", "tree", "--stdin").decode().strip()
