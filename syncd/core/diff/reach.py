"""What changed in the files that a directive applies to, and in who may invoke it.

No walk is pinned to these, so only two revisions are compared, and never a snapshot.
"""

from collections.abc import Iterator

from syncd.core.definitions.documents import Document
from syncd.core.definitions.instructions.reach import build_file_scope
from syncd.core.definitions.scopes import Scope
from syncd.core.diff.differences import Difference
from syncd.core.diff.file_search import Finding, find_file
from syncd.core.diff.scopes import show_scope


def diff_reach(old: Document, new: Document) -> Iterator[Difference]:
    """It weakens a directive to hold for fewer files, and to be freed for an agent to invoke."""
    yield from _diff_files(old, new)
    if new.get("manual_only") and not old.get("manual_only"):
        yield Difference("only a person may now invoke it", weakens=applies_by_itself(old))
    elif old.get("manual_only") and not new.get("manual_only"):
        yield Difference("an agent may now invoke it by itself", weakens=True)


def applies_by_itself(directive: Document) -> bool:
    """Return whether a directive holds without anyone choosing it."""
    has_scope = directive.get("always_applies") or directive.get("applies_to")
    return bool(has_scope) and not directive.get("manual_only")


def _diff_files(old: Document, new: Document) -> Iterator[Difference]:
    before = build_file_scope(tuple(old.get("applies_to", ())))
    after = build_file_scope(tuple(new.get("applies_to", ())))
    if new.get("always_applies"):
        if not old.get("always_applies"):
            yield Difference("it now always applies")
    elif old.get("always_applies"):
        rest = f", only to {_show_written(new)}" if after.patterns else ""
        yield Difference(f"it no longer always applies{rest}", weakens=True)
    elif before.patterns and not after.patterns:
        yield Difference(f"it no longer applies to {_show_written(old)}", weakens=True)
    elif after.patterns and not before.patterns:
        yield Difference(f"it now applies to {_show_written(new)}")
    else:
        yield from _diff_scopes(before, after)


def _diff_scopes(before: Scope, after: Scope) -> Iterator[Difference]:
    gained = find_file(after, [before])
    if gained:
        yield Difference(_describe_finding(gained, "more", after))
    lost = find_file(before, [after])
    if lost:
        yield Difference(_describe_finding(lost, "fewer", after), weakens=True)


def _describe_finding(finding: Finding, how_many: str, scope: Scope) -> str:
    if finding.file is None:
        return f"it may apply to {how_many} files, as its scope is now {show_scope(scope)}"
    verb = "takes in" if how_many == "more" else "leaves out"
    return f"it applies to {how_many} files: {show_scope(scope)} {verb} {finding.file}"


def _show_written(directive: Document) -> str:
    return show_scope(Scope(directive["applies_to"]))
