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

# Every descendant inherits this, so one that has left the process group can still be found.
ID_VARIABLE = "SYNCD_COMMAND_ID"


def kill_descendants(command_ids: Collection[str]) -> None:
    import psutil

    descendants = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(ID_VARIABLE) in command_ids:
                descendants += [process, *process.children(recursive=True)]
    for process in descendants:
        with contextlib.suppress(psutil.Error):
            process.kill()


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
