"""Whether syncd can write to the git directory, which an agent's sandbox may forbid."""

import errno
import os

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.hints import Hint
from syncd.base.location import Location

_FORBIDDEN = (errno.EROFS, errno.EACCES, errno.EPERM)


def require_writable(location: Location, tool: str | None = None) -> None:
    fault = explain_read_only(location, tool)
    if fault:
        raise fault


def explain_read_only(location: Location, tool: str | None = None) -> Fault | None:
    """Return the fault, if the git directory is read-only. `tool` can do the same over MCP."""
    folder = _find_read_only_folder(location)
    if folder is None:
        return None
    message = f"this needs to write to {folder}, which is read-only here"
    permission = f"permission to write to {location.common_dir}"
    if tool:
        way_out = (
            f"call the MCP tool `{tool}`, which runs outside it, or ask the user for {permission}"
        )
    else:
        way_out = f"ask the user to run this command outside it, or for {permission}"
    hint = Hint(
        f"in an agent's sandbox, {way_out}; otherwise, check permissions",
        for_agent=f"the MCP server needs {permission}, so it must run outside any sandbox",
    )
    return Fault(Code.IO_ERROR, message, hint, read_only=True)


def _find_read_only_folder(location: Location) -> str | None:
    common = location.common_dir
    folders = [
        _find_existing(location.clone_path()),
        _find_existing(location.worktree_path("local")),
        os.path.join(common, "objects"),
        _find_existing(os.path.join(common, "refs", "syncd")),
    ]
    for folder in folders:
        if os.path.isdir(folder) and not os.access(folder, os.W_OK):
            return folder
    # Some sandboxes refuse the write itself, and let `access` say yes.
    return folders[0] if _is_write_refused(folders[0]) else None


def _find_existing(folder: str) -> str:
    """Return the folder, or else the nearest above it, in which it would be made."""
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    return folder


def _is_write_refused(folder: str) -> bool:
    file = os.path.join(folder, f".syncd-{os.urandom(6).hex()}.tmp")
    try:
        os.close(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
        os.unlink(file)
    except OSError as error:
        return error.errno in _FORBIDDEN
    return False
