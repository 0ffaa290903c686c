"""Words what a rename did."""

from collections.abc import Iterator

from syncd.base.replies.renames import Renamed, RenamedFile
from syncd.base.wording import counted, some


def render_rename(renamed: Renamed) -> Iterator[str]:
    verb = "Renamed" if renamed["written"] else "Would rename"
    files = counted(len(renamed["files"]), "file")
    yield f"{verb} the {renamed['kind']} {renamed['old']} to {renamed['new']}, in {files}:"
    for file in renamed["files"]:
        yield f"  {_describe_file(file)}"
    if renamed["steps"]:
        yield f"Steps that are called after it: {some(renamed['steps'])}"
    if renamed["mentions"]:
        places = [f"{mention['file']}:{mention['line']}" for mention in renamed["mentions"]]
        yield f"Other text still has the old name: {some(places)}"
    for note in renamed["notes"]:
        yield f"note: {note}"


def _describe_file(file: RenamedFile) -> str:
    if file["is_new"]:
        return f"{file['file']} (new)"
    if file["former"]:
        return f"{file['former']} -> {file['file']}"
    return f"{file['file']} ({counted(len(file['lines']), 'line')})"
