"""What the push that runs a pre-push hook is about to do."""

import contextlib
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

import psutil

_TAKES_A_VALUE = (
    "-o",
    "--push-option",
    "--repo",
    "--receive-pack",
    "--exec",
    "--recurse-submodules",
)


class Update(NamedTuple):
    commit: str | None  # None deletes the ref
    remote_ref: str

    @property
    def is_of_a_branch(self) -> bool:
        return self.remote_ref.startswith("refs/heads/")


def read_updates(lines: str) -> list[Update]:
    """From what git writes to the hook's stdin. The first field may hold spaces, as in `HEAD@{2 days ago}`."""
    rows = (line.rsplit(" ", 3) for line in lines.split("\n"))
    return [Update(row[1] if row[1].strip("0") else None, row[2]) for row in rows if len(row) == 4]


def is_dry_run() -> bool:
    return asks_for_dry_run(_arguments())


def is_a_mirror() -> bool:
    """The refs that such a push deletes are not among the updates."""
    return any(word.startswith("--m") and "--mirror".startswith(word) for word in _arguments())


def _arguments() -> list[str]:
    """git does not tell its hook, so this reads the command line of the nearest `git push` above this process."""
    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            name, *arguments = parent.cmdline() or [""]
            name = os.path.basename(name).removesuffix(".exe")
            if name == "git-push" or (name == "git" and "push" in arguments):
                return arguments[arguments.index("push") + 1 :] if name == "git" else arguments
    return []


def asks_for_dry_run(arguments: Sequence[str]) -> bool:
    """git takes any unambiguous start of a long option, and short options run together."""
    is_dry = False
    words = iter(arguments)
    for word in words:
        if word == "--":
            break
        if word.startswith("--dr") and "--dry-run".startswith(word):
            is_dry = True
        elif word.startswith("--no-dr") and "--no-dry-run".startswith(word):
            is_dry = False
        elif re.match(r"-[^-o]*n", word):
            is_dry = True
        if word in _TAKES_A_VALUE or re.fullmatch(r"-[^-o]*o", word):
            next(words, None)
    return is_dry
