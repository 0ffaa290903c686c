"""Which files in the work tree are edited, untracked, ignored or not checked out."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from syncd.base.location import Location
from syncd.base.together import Task
from syncd.storage.git import program
from syncd.storage.git.objects import SUBMODULE

PLAIN_INDEX = program.config_options(
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    f"core.hooksPath={os.devnull}",  # A temporary index is no business of the user's hooks.
)
_STATUS = (
    "status",
    "--porcelain",
    "-z",
    "--untracked-files=all",
    "--no-renames",
    "--ignore-submodules=all",
)


class MarkedFile(NamedTuple):
    """A staged file that is marked `assume-unchanged` or `skip-worktree`."""

    path: str
    mode: str
    blob: str
    stage: str
    is_skipped: bool  # By `skip-worktree`, with which a sparse checkout also leaves files out.


def list_uncommitted(
    location: Location, within: Iterable[str] = (), options: Iterable[str] = ()
) -> list[str]:
    """Return the files that differ from HEAD or are new, staged or not, hidden from git or not."""
    within = list(within)
    hidden = Task(lambda: _list_hidden_edits(location, within))
    return sorted({*list_status(location, within, options), *hidden.wait()})


def list_status(
    location: Location, within: Iterable[str] = (), options: Iterable[str] = ()
) -> set[str]:
    """Return the uncommitted files that `git status` shows, apart from nested repositories."""
    listing = program.output(location, *options, *_STATUS, "--", *program.literal_paths(within))
    lines = program.split_fields(listing)  # Each is two letters, a space and a path.
    return {line[3:] for line in lines if not line.endswith("/")}


def list_tracked(location: Location) -> dict[str, int]:
    """Return the mode of each file and submodule in the staging area."""
    rows = (line.partition("\t") for line in _list_files(location, "--stage"))
    return {path: int(entry.split()[0], 8) for entry, _, path in rows}


def list_untracked(location: Location) -> list[str]:
    return _list_files(location, "--others", "--exclude-standard")


def list_ignored(location: Location, folders: Iterable[str]) -> list[str]:
    options = ("--others", "--ignored", "--exclude-standard")
    return _list_files(location, *options, "--", *program.literal_paths(folders))


def list_ignored_roots(location: Location) -> list[str]:
    """List all that git ignores. A whole folder is one item, which ends in a slash."""
    return _list_files(location, "--others", "--ignored", "--exclude-standard", "--directory")


def list_set_attributes(
    location: Location, files: list[str], attributes: Iterable[str]
) -> list[tuple[str, str]]:
    """List each file with each of these attributes that is set for it."""
    if not files:
        return []
    command = ("check-attr", "-z", "--stdin", *attributes)
    listing = program.output(location, *command, given=program.join_fields(files))
    fields = os.fsdecode(listing).split("\0")  # A value may be empty.
    rows = zip(fields[0::3], fields[1::3], fields[2::3], strict=False)
    return [(file, attribute) for file, attribute, value in rows if value in ("set", "true")]


def list_not_checked_out(location: Location) -> set[str]:
    """Return the tracked files that a sparse checkout leaves out."""
    skipped = [line[2:] for line in _list_files(location, "-t") if line.startswith("S ")]
    return {path for path in skipped if not os.path.lexists(os.path.join(location.top, path))}


def is_staged(location: Location, path: str) -> bool:
    """Return whether the staging area has a file, changed or not."""
    return path in _list_files(location, "--", *program.literal_paths([path]))


def is_ignored(location: Location, path: str) -> bool:
    return program.answer(location, "check-ignore", "--", f"./{path}") is not None


def select_ignored(location: Location, paths: Iterable[str]) -> set[str]:
    """Return those of some paths that git would ignore, whether or not they exist."""
    given = program.join_fields(f"./{path}" for path in paths)
    if not given:
        return set()
    result = program.attempt(location, "check-ignore", "-z", "--stdin", given=given)
    return {path.removeprefix("./") for path in program.split_fields(result.stdout)}


def list_marked_files(location: Location, within: Iterable[str] = ()) -> list[MarkedFile]:
    """List the files that `git status` was told to pass over, apart from submodules."""
    command = ("ls-files", "-z", "-v")
    paths = ("--", *program.literal_paths(within))
    # Nearly always each file has an H, for no mark. Without `--stage`, that is quick to see.
    listing = b"\0" + program.output(location, *command, *paths)
    if listing.count(b"\0H ") == listing.count(b"\0") - 1:
        return []
    marked = []
    for line in program.split_fields(program.output(location, *command, "--stage", *paths)):
        fields, _, path = line.partition("\t")
        tag, mode, blob, stage = fields.split()
        has_mark = tag.islower() or tag == "S"
        if has_mark and int(mode, 8) != SUBMODULE:
            marked.append(MarkedFile(path, mode, blob, stage, is_skipped=tag in "Ss"))
    return marked


def _list_hidden_edits(location: Location, within: Iterable[str]) -> list[str]:
    """Return the edited files that are marked `assume-unchanged` or `skip-worktree`."""
    entries = []
    for file in list_marked_files(location, within):
        if not file.is_skipped or os.path.lexists(os.path.join(location.top, file.path)):
            entries.append(f"{file.mode} {file.blob} {file.stage}\t{file.path}")
    if not entries:
        return []

    import tempfile  # It is slow to load, and few files are marked.

    # In a new index they have no marks and no times, so git compares their content.
    with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
        environment = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        add = (*PLAIN_INDEX, "update-index", "-z", "--index-info")
        program.output(location, *add, given=program.join_fields(entries), extra=environment)
        compare = (*PLAIN_INDEX, "ls-files", "-z", "--modified")
        return program.split_fields(program.output(location, *compare, extra=environment))


def _list_files(location: Location, *arguments: str) -> list[str]:
    return program.split_fields(program.output(location, "ls-files", "-z", *arguments))
