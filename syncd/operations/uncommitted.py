"""The operation that lists the uncommitted files that matter to syncd."""

from syncd.core.definitions.layout import Layout
from syncd.core.definitions.litter import is_litter
from syncd.repo.checkout import Checkout
from syncd.storage.git.status import list_uncommitted

# git matches every file against every pathspec, so past this it is quicker to filter afterwards.
_MAX_PATHSPECS = 50


def list_uncommitted_definitions(checkout: Checkout) -> list[str]:
    """List the files that would change an answer if they were committed."""
    definitions = checkout.definitions()
    if definitions.config is None:
        return []
    layout = Layout(definitions.config)
    folders = layout.folders()
    inputs = definitions.inputs()
    skills = tuple(path for path in inputs if path.endswith("/") and path[:-1] not in folders)
    named = {path for path, seen in inputs.items() if seen != "folder" and not path.endswith("/")}

    changed = list_uncommitted(checkout.location, _make_pathspecs([*folders, *skills, *named]))
    return [
        file
        for file in changed
        if file in named or (file.startswith(skills) and not is_litter(file)) or layout.slot(file)
    ]


def _make_pathspecs(paths: list[str]) -> list[str]:
    """Return pathspecs for these paths, or none, which matches everything, if there are many."""
    return [path or "." for path in paths] if len(paths) <= _MAX_PATHSPECS else []
