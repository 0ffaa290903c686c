"""What changed in a definition, by meaning. Two spellings of one thing are no change."""

from syncd.core.definitions.documents import Document
from syncd.core.diff.differences import Difference, diff_fields
from syncd.core.diff.directives import diff_directive, diff_helper
from syncd.core.diff.paths import diff_path
from syncd.core.diff.suites import diff_suite

_DIFF_BY_KIND = {
    "directive": diff_directive,
    "helper": diff_helper,
    "path": diff_path,
    "suite": diff_suite,
}


def describe_change(
    kind: str, name: str, old: Document | None, new: Document | None
) -> list[Difference]:
    """List how a definition differs. None stands for one that does not exist.

    `new` is weaker if any difference `weakens`. Some weakenings show only in a path and its
    directives together, and `list_weakenings` in whole_paths.py adds those.
    """
    if old is not None and new is not None:
        diff = _DIFF_BY_KIND.get(kind, diff_fields)
        return list(diff(old, new))
    if old is not None:
        return [Difference(f"the {kind} {name} is removed", weakens=kind in ("path", "suite"))]
    if new is not None:
        return [Difference(f"the {kind} {name} is new")]
    return []
