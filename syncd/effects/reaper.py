"""The process that cleans up after syncd, however that ended.

It reads from syncd what is under way, until the pipe closes, and then removes whatever is left.
It runs as a script, so it imports nothing of syncd's.
"""

import contextlib
import json
import os
import signal
import sys
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

# Every descendant inherits this, so one that has left the process group can still be found. A
# command that another command's syncd started has both ids, with a space between them.
ID_VARIABLE = "SYNCD_COMMAND_ID"

_MOST_SWEEPS = 10


def find_descendants(command_ids: Collection[str]) -> "set[psutil.Process]":
    import psutil

    descendants = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            own_ids = process.environ().get(ID_VARIABLE, "").split()
            if process not in descendants and any(name in command_ids for name in own_ids):
                descendants |= {process, *process.children(recursive=True)}
    return descendants


def kill_descendants(command_ids: Collection[str]) -> None:
    import psutil

    killed: set[psutil.Process] = set()
    for _ in range(_MOST_SWEEPS):  # One may have started another while they were being listed.
        found = find_descendants(command_ids) - killed
        if not found:
            return
        for process in found:
            with contextlib.suppress(psutil.Error):
                process.kill()
        killed |= found


def kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":  # It has no groups.
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def _read_leftovers(lines: Iterable[bytes]) -> dict[str, set[str]]:
    leftovers: dict[str, set[str]] = {"command": set(), "group": set(), "folder": set()}
    for line in lines:
        kind, name, is_there = json.loads(line)
        if is_there:
            leftovers[kind].add(name)
        else:
            leftovers[kind].discard(name)
    return leftovers


def _remove_folder(folder: str) -> None:
    import shutil

    # A command may have made folders that cannot be written to, as Go's module cache does.
    for parent, children, _ in os.walk(folder):
        for child in children:
            path = os.path.join(parent, child)
            with contextlib.suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _main() -> None:
    # A service manager sends this to all of syncd's processes at once.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    leftovers = _read_leftovers(sys.stdin.buffer)
    if leftovers["command"]:
        kill_descendants(leftovers["command"])
    for leader in leftovers["group"]:
        kill_group(int(leader))
    for folder in leftovers["folder"]:
        _remove_folder(folder)


if __name__ == "__main__":
    _main()
