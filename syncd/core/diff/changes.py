"""What changed in a definition, by meaning. Two spellings of one thing are no change."""

from syncd.core.definitions.paths.model import Document
from syncd.core.diff.differences import Difference, field_changes
from syncd.core.diff.directives import directive_changes, helper_changes
from syncd.core.diff.paths import path_changes
from syncd.core.diff.suites import suite_changes

__all__ = ["Difference", "describe_change"]

_BY_KIND = {
    "directive": directive_changes,
    "helper": helper_changes,
    "path": path_changes,
    "suite": suite_changes,
}


def describe_change(
    kind: str, name: str, old: Document | None, new: Document | None
) -> list[Difference]:
    if old is None or new is None:
        is_gone = new is None
        verb = "removed" if is_gone else "new"
        return (
            []
            if old is new
            else [Difference(f"the {kind} {name} is {verb}", weakens=is_gone and kind == "suite")]
        )
    return list(_BY_KIND.get(kind, field_changes)(old, new))
