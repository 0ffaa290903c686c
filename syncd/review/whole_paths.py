"""Loads a path or a chain of one revision together with its directives."""

from syncd.core.definitions.paths.build import list_directive_names
from syncd.core.diff.whole_paths import WholePath
from syncd.repo.revision import Revision


def load_whole_path(revision: Revision, name: str) -> WholePath:
    path = revision.document("path", name)
    directives = {used: revision.document("directive", used) for used in list_directive_names(path)}
    return WholePath(name, path, directives)


def find_whole_path(revision: Revision, name: str) -> WholePath | None:
    """Return None if the revision does not serve it."""
    return load_whole_path(revision, name) if name in revision.names("path") else None
