"""The operation that says whether an edit tool may change some files."""

from collections.abc import Sequence

from syncd.core.definitions.scopes import is_allowed_by
from syncd.operations.contract_walks import find_walked_claim
from syncd.operations.guard.head_rules import find_head_rules
from syncd.repo.checkout import Checkout
from syncd.storage.records.project_record import Walk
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
        if visit is None and _is_surely_allowed(checkout, files, project, named_projects):
            return None
        # Few edits get this far, and it is slow to load.
        from syncd.operations.guard.objections import EditCheck, is_always_open

        check = EditCheck(checkout, project, named_projects, visit)
        for file in files:
            objection = check.find_objection(file, is_removal=file not in written)
            if objection and not is_always_open(checkout, file):
                return objection
    return None


def _is_surely_allowed(
    checkout: Checkout, files: Sequence[str], name: str | None, named_projects: Sequence[str]
) -> bool:
    """Return whether the indexes alone show that the files may change. False leaves it open."""
    rules = find_head_rules(checkout)
    if rules is None:
        return False
    project = Project(checkout, name)
    walk = project.walk
    if walk is None:
        if rules or named_projects:
            return False
        return find_walked_claim(checkout, checkout.project(None)) is None
    fits_every_rule = all(walk.path in rule.paths for rule in rules)
    return fits_every_rule and _is_surely_in_scope(project, walk, files)


def _is_surely_in_scope(project: Project, walk: Walk, files: Sequence[str]) -> bool:
    translation = project.records.find_translated_scope(walk.snapshot, walk.current_step)
    if translation:
        return all(is_allowed_by(translation, file) for file in files)
    snapshot = project.require_snapshot(walk)
    return not snapshot.is_firing and snapshot.build_scope(walk.current_step).patterns is None
