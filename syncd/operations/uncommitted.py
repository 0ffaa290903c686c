"""The operation that lists the uncommitted files that matter to syncd."""

from collections.abc import Callable

from syncd.core.definitions.layout import Layout
from syncd.core.definitions.litter import is_litter
from syncd.repo.checkout import Checkout
from syncd.storage.git.status import list_uncommitted

# git matches every file against every pathspec, so past this it is quicker to filter afterwards.
_MAX_PATHSPECS = 50


def _ask_git(checkout: Checkout, pathspecs: list[str]) -> list[str]:
    return list_uncommitted(checkout.location, pathspecs)


def list_uncommitted_definitions(
    checkout: Checkout,
    *,
    _is_quick: bool = False,
    _list_changed: Callable[[Checkout, list[str]], list[str]] = _ask_git,
) -> list[str]:
    """List the files that would change an answer if they were committed.

    `_is_quick` is for the note on a query, and skips the search for new matches at any depth.
    The daemon passes a `_list_changed` that knows when git need not be asked.
    """
    definitions = checkout.definitions()
    if definitions.config is None:
        return []
    layout = Layout(definitions.config)
    folders = layout.folders()
    inputs = definitions.inputs()
    skills = tuple(path for path in inputs if path.endswith("/") and path[:-1] not in folders)
    named = {path for path, seen in inputs.items() if seen != "folder" and not path.endswith("/")}

    roots = layout.inclusion.roots if layout.inclusion else []
    if _is_quick:
        # Every query asks this, and a new match that may lie anywhere takes a walk of all files.
        roots = [root for root in roots if root]
    in_roots = tuple(f"{root}/" for root in roots)
    others = [path for path in (*skills, *named) if not path.startswith(in_roots)]

    def matters(file: str) -> bool:
        if file in named or (file.startswith(skills) and not is_litter(file)):
            return True
        return layout.slot(file) is not None or layout.includes(file)

    # Sorted, since an early listing is used only if it was made with the very same pathspecs.
    changed = _list_changed(checkout, _make_pathspecs(sorted({*folders, *roots, *others})))
    return list(filter(matters, changed))


def _make_pathspecs(paths: list[str]) -> list[str]:
    """Return pathspecs for these paths, or none, which matches everything, if there are many."""
    return [path or "." for path in paths] if len(paths) <= _MAX_PATHSPECS else []
