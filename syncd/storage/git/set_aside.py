"""Takes edits out of the work tree, and keeps them on a ref."""

import os
from collections.abc import Mapping

from syncd.storage.git import program
from syncd.storage.git.status import PLAIN_INDEX
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Edit, Version, get_blob
from syncd.storage.git.work_tree import keep_contents, write_tree


def set_aside(store: Store, ref: str, edits: Mapping[str, Edit], message: str) -> list[str]:
    """Undo edits, once `ref` has a commit that makes them. Return the files that were put back."""
    location = store.location
    kept = keep_edits(store, ref, edits, message)
    for file, edit in kept.items():
        if edit.before is None:
            os.unlink(os.path.join(location.top, file))
    if any(edit.before for edit in kept.values()):
        program.output(location, *PLAIN_INDEX, "restore", f"--source={ref}^", "--overlay", ".")
    return list(kept)


def keep_edits(store: Store, ref: str, edits: Mapping[str, Edit], message: str) -> dict[str, Edit]:
    """Point `ref` at a commit that makes these edits, and return those that it has.

    A file is left out unless git has its content from both before and after.
    """
    location = store.location
    keep_contents(location, [file for file, edit in edits.items() if edit.after])
    kept = {
        file: edit
        for file, edit in edits.items()
        if _is_stored(store, edit.before) and _is_stored(store, edit.after)
    }
    if not kept:
        return {}

    author = program.read_identity(location)
    before = write_tree(location, {file: edit.before for file, edit in kept.items()})
    after = write_tree(location, {file: edit.after for file, edit in kept.items()})
    parent = store.write_commit(before, [], "The files before those changes\n", author)
    commit = store.write_commit(after, [parent], message + "\n", author)
    program.output(location, *PLAIN_INDEX, "update-ref", ref, commit)
    return kept


def list_kept_files(store: Store, ref: str) -> list[str]:
    listing = program.output(store.location, "diff-tree", "-r", "--name-only", "-z", f"{ref}^", ref)
    return list(program.split_fields(listing))


def _is_stored(store: Store, version: Version) -> bool:
    return version is None or store.has(get_blob(version))
