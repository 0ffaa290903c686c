"""What the push that runs a pre-push hook is about to do."""

import contextlib
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

import psutil

_OPTIONS_WITH_A_VALUE = (
    "--push-option",
    "--repo",
    "--receive-pack",
    "--exec",
    "--recurse-submodules",
)
# Short options run together, and whatever follows -o is its value.
_SHORT_DRY_RUN = re.compile(r"-[^-o]*n")
_SHORT_PUSH_OPTION = re.compile(r"-[^-o]*o")


class Update(NamedTuple):
    commit: str | None  # None deletes the ref.
    remote_ref: str

    @property
    def is_branch(self) -> bool:
        return self.remote_ref.startswith("refs/heads/")


def read_updates(hook_input: str) -> list[Update]:
    """Parse what git writes to the hook's stdin."""
    updates = []
    for line in hook_input.split("\n"):
        # The first field may hold spaces, as in `HEAD@{2 days ago}`.
        fields = line.rsplit(" ", 3)
        if len(fields) == 4:
            _, commit, remote_ref, _ = fields
            is_deletion = not commit.strip("0")
            updates.append(Update(None if is_deletion else commit, remote_ref))
    return updates


def is_dry_run() -> bool:
    return asks_for_dry_run(_read_push_arguments())


def is_mirror_push() -> bool:
    """Return whether the push has --mirror. The refs that it deletes are not among the updates."""
    return any(_abbreviates(word, "--mirror", shortest="--m") for word in _read_push_arguments())


def asks_for_dry_run(arguments: Sequence[str]) -> bool:
    is_dry = False
    words = iter(arguments)
    for word in words:
        if word == "--":
            break
        if _abbreviates(word, "--dry-run", shortest="--dr") or _SHORT_DRY_RUN.match(word):
            is_dry = True
        elif _abbreviates(word, "--no-dry-run", shortest="--no-dr"):
            is_dry = False
        if word in _OPTIONS_WITH_A_VALUE or _SHORT_PUSH_OPTION.fullmatch(word):
            next(words, None)
    return is_dry


def _abbreviates(word: str, option: str, shortest: str) -> bool:
    """Return whether git takes `word` for a long option, as it does any unambiguous start."""
    return word.startswith(shortest) and option.startswith(word)


def _read_push_arguments() -> list[str]:
    """Read the command line of the nearest `git push` above, as git does not tell its hook."""
    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            executable, *arguments = parent.cmdline() or [""]
            name = os.path.basename(executable).removesuffix(".exe")
            if name == "git-push":
                return arguments
            if name == "git" and "push" in arguments:
                return arguments[arguments.index("push") + 1 :]
    return []
