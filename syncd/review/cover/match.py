"""Finds the recorded changes that together make a branch's edit to one file."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from syncd.core.engine.fingerprints import add_up, format_fingerprint
from syncd.storage.git.versions import Edit, Version, Versions
from syncd.storage.records.work import FileChange

# Every subset of this many of the likeliest changes is tried.
_MOST_TO_COMBINE = 12


class Piece(NamedTuple):
    """The change that one walk or waiver made to a file."""

    source: str  # Its id. Ids sort by time.
    change: FileChange


def match_edit(versions: Versions, edit: Edit, pieces: Sequence[Piece]) -> list[Piece] | None:
    """Return pieces that make the edit and nothing else, if some do. The likeliest come first."""
    if edit.before == edit.after:  # The file has only been renamed.
        return next(([piece] for piece in pieces if piece.change.is_empty), None)
    chain = _find_chain(edit, pieces)
    if chain or not pieces:
        return chain
    if edit.after is None:
        # Whatever the base has done to the file since, to remove it is the same change.
        return next(([piece] for piece in pieces if piece.change.after is None), None)

    wanted = versions.subtract(edit.after, edit.before)
    if wanted == 0:
        return None  # Blocks have only changed places, which a fingerprint cannot vouch for.
    for subset in _list_subsets(pieces):
        if add_up(piece.change.delta for piece in subset) == wanted:
            in_order = sorted(subset, key=lambda piece: piece.source)
            if _keeps_order(versions, edit, [piece.change for piece in in_order]):
                return in_order
    return None


def match_undoing(piece: Piece, others: Sequence[Piece]) -> list[Piece] | None:
    """Return other pieces that together with `piece` leave its file as it was, if some do."""
    for subset in _list_subsets([other for other in others if other != piece]):
        if add_up(part.change.delta for part in (piece, *subset)) == 0:
            return list(subset)
    return None


def join_changes(changes: Sequence[FileChange]) -> FileChange:
    """Return as one change what a walk did to a file under its old and new names."""
    lines = [change.lines for change in changes if change.lines is not None]
    return FileChange(
        before=next((change.before for change in changes if change.before), None),
        after=next((change.after for change in changes if change.after), None),
        fingerprint=format_fingerprint(add_up(change.delta for change in changes)),
        lines=sum(lines) if len(lines) == len(changes) else None,
        merged=any(change.merged for change in changes),
    )


def _find_chain(edit: Edit, pieces: Sequence[Piece]) -> list[Piece] | None:
    """Return the fewest pieces that lead from one version to the other, id by id."""
    routes: dict[Version, list[Piece]] = {edit.before: []}
    reached = [edit.before]
    for version in reached:  # It grows, which makes this a search by breadth.
        for piece in pieces:
            change = piece.change
            if change.before == version and not change.merged and change.after not in routes:
                routes[change.after] = [*routes[version], piece]
                reached.append(change.after)
    return routes.get(edit.after)


def _list_subsets(pieces: Sequence[Piece]) -> Iterator[Sequence[Piece]]:
    yield from ([piece] for piece in pieces)
    likeliest = pieces[:_MOST_TO_COMBINE]
    for size in range(2, len(likeliest) + 1):
        yield from combinations(likeliest, size)
    for size in range(_MOST_TO_COMBINE + 1, len(pieces) + 1):
        yield pieces[:size]


def _keeps_order(versions: Versions, edit: Edit, changes: Sequence[FileChange]) -> bool:
    """Check for blocks that have changed places, to which fingerprints are blind."""
    if any(change.merged for change in changes):
        return True  # A resolved conflict leaves nothing to compare with.
    if all(first.after == second.before for first, second in pairwise(changes)):
        # Take out what the base has done since. What is left must be what the walks ended with.
        as_walked = versions.merge(edit.after, edit.before, changes[0].before)
        if not as_walked.has_conflict:
            return as_walked.version == changes[-1].after

    # The versions in between are not in this clone. To move a block still adds lines to the diff.
    [lines] = versions.count_lines([edit])
    return lines is None or lines <= sum(change.lines or 0 for change in changes)
