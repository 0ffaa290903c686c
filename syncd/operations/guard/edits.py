"""The operation that says whether an edit tool may change some files."""

from collections.abc import Sequence

from syncd.operations.contract_walks import find_walked_claim
from syncd.operations.guard.unruled import is_surely_unruled
from syncd.repo.checkout import Checkout
from syncd.walks.project import Project


def check_edit(
    checkout: Checkout,
    *,
    written: Sequence[str] = (),
    removed: Sequence[str] = (),
    project: str | None = None,
    named_projects: Sequence[str] = (),
    visit: str | None = None,
) -> str | None:
    """Return why these files may not change now, and what to do instead. None if they may.

    `named_projects` are those that the conversation has named. Under `run`, `visit` is its own.
    """
    files = (*written, *removed)
    with checkout.refreshing_once():
        if visit is None and _is_plainly_allowed(checkout, files, project, named_projects):
            return None
        # Few edits get this far, and it is slow to load.
        from syncd.operations.guard.objections import EditCheck, is_always_open

        check = EditCheck(checkout, project, named_projects, visit)
        for file in files:
            objection = check.find_objection(file, is_removal=file not in written)
            if objection and not is_always_open(checkout, file):
                return objection
    return None


def _is_plainly_allowed(
    checkout: Checkout, files: Sequence[str], name: str | None, named_projects: Sequence[str]
) -> bool:
    """Return whether there are no rules, and either the step allows the files or there is none."""
    if not is_surely_unruled(checkout):
        return False
    project = Project(checkout, name)
    if project.walk is None:
        return not named_projects and not find_walked_claim(checkout, checkout.project(None))
    snapshot = project.require_snapshot(project.walk)
    if snapshot.is_firing:
        return False
    return all(map(snapshot.build_scope(project.walk.current_step).allows, files))
