"""The bearer token of a worktree's HTTP server. It lasts, so that a client is configured once."""

import os
import re
import secrets
import sys

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location

_TOKEN = re.compile(rb"[\w.~+/=-]{32,}")


def token_file(location: Location) -> str:
    return location.worktree_path("local", "mcp-token")


def load_token(file: str) -> bytes:
    """Read the token, after making one if there is none."""
    try:
        if not os.path.lexists(file):
            files.create(file, secrets.token_urlsafe(32).encode(), 0o600)
        with open(file, "rb") as stream:
            found = os.fstat(stream.fileno())
            token = stream.read().strip()
    except OSError as error:
        hint = "check permissions and free space, or serve on stdio"
        raise Fault(
            Code.IO_ERROR, f"cannot keep a token in {file}: {error.strerror}", hint
        ) from None
    hint = "remove it, and a new one is made"
    if sys.platform != "win32" and (found.st_uid != os.getuid() or found.st_mode & 0o077):
        raise Fault(Code.UNSAFE_TOKEN, f"the token in {file} is not yours alone", hint)
    if not _TOKEN.fullmatch(token):
        raise Fault(
            Code.UNSAFE_TOKEN, f"{file} does not hold a token of 32 characters or more", hint
        )
    return token
