"""Finds a name that definitions use, and that a change moves to another included file."""

from syncd.base.codes import Code
from syncd.base.replies.core import Diagnostic
from syncd.base.wording import printable, some
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.diagnostics import locate_problems
from syncd.core.formats.problems import Place, Problem


def list_outranked(catalog: Catalog) -> list[Entry]:
    """List the included directives whose first choice of name is in use for something else."""
    return [
        entry
        for entry in catalog.entries
        if entry.is_included
        and any(problem.code == Code.DUPLICATE_NAME for problem in entry.problems)
    ]


def check_moved_names(after: Catalog, before: Catalog) -> list[Diagnostic]:
    """One revision cannot tell which file had a name first, so this compares two."""
    included = {entry.name: entry for entry in after.entries if entry.is_included}
    diagnostics = []
    for loser in list_outranked(after):
        name = before.included.get(loser.file, "")
        winner = included.get(name)
        if winner is None or before.included.get(winner.file) == name:
            continue
        users = sorted(_list_users(before, name) & _list_users(after, name))
        if not users:
            continue
        message = (
            f"this file would take the name `{name}` from {printable(loser.file)}, "
            f"and so change {some(users, 3)}"
        )
        hint = f"rename this file or its `name`, or call the other `{loser.name}` where it is used"
        problem = Problem(Code.DUPLICATE_NAME, message, hint, place=Place(1))
        diagnostics += locate_problems(printable(winner.file), b"", [problem])
    return diagnostics


def _list_users(catalog: Catalog, name: str) -> set[str]:
    return {
        entry.file
        for entry in catalog.entries
        if any(reference.name == name for reference in entry.references_to("directive"))
    }
