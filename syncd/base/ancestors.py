"""Which processes started this one."""

import sys

from syncd.base.caller import get_caller_process


def list_ancestors() -> list[int]:
    """List the ids of the calling process, its parent, and so on up."""
    ancestors: list[int] = []
    process: int | None = get_caller_process()
    while process and process not in ancestors:
        ancestors.append(process)
        process = find_parent(process)
    return ancestors


def find_parent(process: int) -> int | None:
    """Return the id of a process's parent. None if the process has ended."""
    fields = _read_proc(process) if sys.platform == "linux" else _ask_ps(process)
    if len(fields) < 2 or fields[0].startswith(b"Z"):
        return None
    return int(fields[1])


def _read_proc(process: int) -> list[bytes]:
    try:
        with open(f"/proc/{process}/stat", "rb") as stream:
            # The program's name comes first, in brackets, and may hold anything.
            return stream.read().rpartition(b")")[2].split()
    except OSError:
        return []


def _ask_ps(process: int) -> list[bytes]:
    import subprocess

    command = ["ps", "-o", "state=", "-o", "ppid=", "-p", str(process)]
    try:
        return subprocess.run(command, capture_output=True, check=False).stdout.split()
    except OSError:
        return []
