"""A commit's files on disk, away from the user's work tree and staging area."""

import os
from collections.abc import Iterable

from syncd.base import files
from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.filters import FETCH_FROM_LFS, LONGEST_POINTER, explain_pointer, is_pointer
from syncd.storage.git.nested import open_nested
from syncd.storage.git.objects import SUBMODULE
from syncd.storage.git.status import PLAIN_INDEX


def export_commit(location: Location, commit: str, folder: str, needed: Iterable[str] = ()) -> str:
    """Check a commit out under an empty folder, through the user's filters, and return its top.

    Raises Unavailable if any file of `needed` is only a pointer to Git LFS.
    """
    top = os.path.join(folder, "root")
    index = os.path.join(folder, "index")
    os.mkdir(top)
    work_tree = _check_out(location, commit, top, index)

    pointers = list_pointers(top, needed)
    if pointers:
        for file in pointers:
            os.unlink(os.path.join(top, file))
        command = (*PLAIN_INDEX, "checkout-index", "-z", "--stdin")
        environment = {"GIT_INDEX_FILE": index} | FETCH_FROM_LFS
        program.attempt(work_tree, *command, given=program.join_fields(pointers), extra=environment)
    for file in pointers:
        if not os.path.exists(os.path.join(top, file)) or list_pointers(top, [file]):
            raise explain_pointer(file)
    return top


def list_pointers(top: str, paths: Iterable[str]) -> list[str]:
    """List the files that are pointers to Git LFS on disk, with links followed."""
    top = os.path.realpath(top)
    real_files = {os.path.realpath(os.path.join(top, path)) for path in paths}
    inside = [file for file in real_files if file.startswith(top + os.sep) and os.path.isfile(file)]
    pointers = [file for file in inside if is_pointer(files.read(file, LONGEST_POINTER) or b"")]
    return sorted(os.path.relpath(file, top) for file in pointers)


def _check_out(location: Location, commit: str, top: str, index: str) -> Location:
    """Write a commit's files, and those of each submodule whose commit this clone has."""
    work_tree = Location(top, location.common_dir, location.common_dir)
    environment = {"GIT_INDEX_FILE": index}
    # In a partial clone this fetches all that is missing at once, which `checkout-index` does not.
    command = ("read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
    program.output(work_tree, *PLAIN_INDEX, *command, extra=environment)

    listing = program.output(work_tree, *PLAIN_INDEX, "ls-files", "-z", "-s", extra=environment)
    for number, line in enumerate(program.split_fields(listing)):
        entry, _, path = line.partition("\t")
        mode, nested_commit, _ = entry.split()
        nested = open_nested(location, path) if int(mode, 8) == SUBMODULE else None
        if nested and nested.has(nested_commit):
            _check_out(nested.location, nested_commit, os.path.join(top, path), f"{index}-{number}")
    return work_tree
