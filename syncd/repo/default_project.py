"""The name of a worktree's own project."""

import os
import re

from syncd.base import files
from syncd.base.location import Location


def default_project(location: Location) -> str:
    """Return the name, which is made up once so that two people never share one by accident."""
    file = name_project_file(location)
    stored = _read_name(file)
    if stored:
        return stored
    folder = os.path.basename(location.top).lower()
    stem = re.sub(r"[^a-z0-9]+", "-", folder).strip("-")[:40] or "project"
    name = f"{stem}-{os.urandom(4).hex()}"
    try:
        if files.read(file) == b"":
            os.unlink(file)
        if files.create(file, name.encode()):
            return name
        return _read_name(file) or name  # Another process came first.
    except OSError:
        # Nothing can be recorded in a read-only repository, so nothing can be shared either.
        return stem


def read_default_project(location: Location) -> str | None:
    """Return the name, if it has been made up yet."""
    return _read_name(name_project_file(location)) or None


def name_project_file(location: Location) -> str:
    return location.worktree_path("local", "project")


def _read_name(file: str) -> str:
    return (files.read(file) or b"").decode(errors="replace").strip()
