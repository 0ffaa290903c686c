"""What belongs to one worktree and is never shared."""

import os
import re

from syncd.base import files
from syncd.base.location import Location


def default_project(location: Location) -> str:
    """Made up once for each worktree, so that two people never share a project by accident."""
    file = location.of_worktree("local", "project")
    if stored := (files.read(file) or b"").decode(errors="replace").strip():
        return stored
    stem = (
        re.sub(r"[^a-z0-9]+", "-", os.path.basename(location.top).lower()).strip("-")[:40]
        or "project"
    )
    name = f"{stem}-{os.urandom(4).hex()}"
    try:
        if files.read(file) is not None and not os.path.getsize(file):
            os.unlink(file)
        return (
            name
            if files.create(file, name.encode())
            else (files.read(file) or b"").decode().strip() or name
        )
    except OSError:
        return stem  # Nothing can be recorded in a read-only repository, so nothing can be shared either.
