"""Deliverables that are listed and not read: many files, at a gate that reads no text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from syncd.base.wording import printable
from syncd.gates.deliverables import Deliverables, read_changes, read_under_heading
from syncd.storage.git.changes import Change, File

# Up to so many files are read in any case, so that the record shows people what was handed in.
MOST_FILES_READ = 200
_FILES_IN_A_PIECE = 100


def list_files(
    files: Mapping[str, File], commit: str | None, unmatched: Sequence[str]
) -> Deliverables:
    ids: dict[str, str | None] = {printable(path): files[path].id for path in sorted(files)}
    listed = Deliverables("", ids, None, commit, [], unmatched=unmatched)
    return _attach_pieces(listed, partial(_stream_files, files))


def list_changes(
    changes: Sequence[Change], base: str | None, commit: str | None, is_work: Callable[[str], bool]
) -> Deliverables:
    """List the changes that are surely work. A command gets the text of the others too."""
    ids = {
        printable(path): after.id if after else None for path, _, after in changes if is_work(path)
    }
    listed = Deliverables("", ids, base, commit, [], is_diff=True)
    return _attach_pieces(listed, partial(_stream_changes, changes))


def _attach_pieces(
    listed: Deliverables, stream: Callable[[], Iterator[Deliverables]]
) -> Deliverables:
    lacking: set[str] = set()

    def read_pieces() -> Iterator[str]:
        for piece in stream():
            lacking.update(listed.files.keys() & piece.list_lacking())
            yield piece.checked_text

    return listed._replace(read_pieces=read_pieces, lacking_in_pieces=lacking)


def _stream_files(files: Mapping[str, File]) -> Iterator[Deliverables]:
    separator = ""
    for path in sorted(files):
        piece = read_under_heading(path, files[path])
        yield piece._replace(text=separator + piece.text)
        separator = "\n"


def _stream_changes(changes: Sequence[Change]) -> Iterator[Deliverables]:
    # git finds a move only within one piece, so those that changed nothing are found here.
    removed = {before.id for _, before, after in changes if before and not after}
    adding = [
        change
        for change in changes
        if change.after and (change.before or change.after.id not in removed)
    ]
    for start in range(0, len(adding), _FILES_IN_A_PIECE):
        yield read_changes(adding[start : start + _FILES_IN_A_PIECE], None, None)
