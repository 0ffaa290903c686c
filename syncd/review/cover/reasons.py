"""Says why walks do not cover a file."""

from collections.abc import Sequence

from syncd.core.definitions.require import Rule
from syncd.review.cover.files import FileMatcher
from syncd.review.cover.match import Piece
from syncd.review.cover.walks import RecordedWalk
from syncd.storage.records.work import FileChange


def find_nearest_walk(matcher: FileMatcher, file: str) -> RecordedWalk | None:
    """Return the latest walk that changed an uncovered file, and seems to be this branch's."""
    for piece in matcher.sources.list_pieces([file]):
        walk = matcher.sources.find_walk(piece.source)
        is_near = walk in matcher.sources.on_branch or _ends_as_branch_does(matcher, file, piece)
        if walk and is_near and not matcher.has_landed(piece, file):
            return walk
    return None


def explain_uncovered(matcher: FileMatcher, file: str, rules: Sequence[Rule]) -> str:
    """Explain a file that the branch changes."""
    walk = find_nearest_walk(matcher, file)
    if walk is None:
        return _explain_unwalked(matcher, file, rules)
    fault = matcher.find_fault(walk, rules)
    if fault:
        return f"{walk} does not count: {fault}"
    if file in matcher.list_disowned_files(walk, rules):
        return f"{walk} inherited its change from a walk that does not count"

    change = walk.work.changes[file]
    edit = matcher.edits[file]
    if change.after == edit.after:
        return f"it was also changed before {walk} began, or outside a step's scope"
    if change.before == edit.before:
        return f"it was changed again after {walk}"
    return f"its change is not the one that {walk} made"


def explain_missing(walk: RecordedWalk, change: FileChange) -> str:
    """Explain a walk's change that the branch does not have."""
    if change.before is None:
        return f"{walk} made it, but the branch does not have it"
    if change.after is None:
        return f"{walk} removed it, but the branch still has it"
    return f"{walk} changed it, but the branch does not"


def _ends_as_branch_does(matcher: FileMatcher, file: str, piece: Piece) -> bool:
    edit = matcher.edits[file]
    return edit.after is not None and piece.change.after == edit.after


def _explain_unwalked(matcher: FileMatcher, file: str, rules: Sequence[Rule]) -> str:
    walks = matcher.sources.on_branch
    for walk in reversed(walks):
        if file in walk.work.strays:
            return f"it changed during {walk}, outside the scope of the step"
    why = f"no walk of {' or '.join(rule.describe_paths() for rule in rules)} changed it"
    if not walks:
        return why
    last = walks[-1]
    if last.records[0].work is None:
        return f"{why}; an older syncd began {last}, and did not record its files"
    if last.latest.status != "completed":
        return f"{why}; {last} is unfinished"
    return f"{why}; {last} covers nothing from before its start or after its end"
