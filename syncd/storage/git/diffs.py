"""What has changed since a commit."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.store import Store

# The user's settings must not change the text.
_DIFF = (
    *program.config_options("core.quotePath=false", "core.splitIndex=false"),
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)
_PATHS_PER_COMMAND = 200


class Patch(NamedTuple):
    text: str
    files: list[str]


def find_diff_base(store: Store, began: str | None, head: str | None) -> str | None:
    """Return the commit from which to measure work that began at `began`.

    That is `began` if it leads to `head`. After a rebase or a change of branch, it is the last
    commit that the two share, or else `head`.
    """
    if began is None or head is None:
        return None
    if not store.has(began):
        return head
    return program.answer(store.location, "merge-base", began, head) or head


def find_commit_before(store: Store, tip: str, time: str) -> str | None:
    """Return the last commit before `time` among the first parents of `tip`."""
    try:
        # Commits' times are whole seconds, so the same second is passed over.
        seconds = int(datetime.fromisoformat(time).timestamp()) - 1
    except (ValueError, OverflowError):
        return None  # Another clone may have recorded any time.
    command = ("rev-list", "-1", "--first-parent", f"--min-age={seconds}", tip, "--")
    return program.answer(store.location, *command) or None


def diff_since(
    store: Store, base: str | None, commit: str | None, only: Collection[str] | None = None
) -> Patch:
    """Diff from `base` to `commit`, or with no commit, to the tracked files in the work tree."""
    location = store.location
    ends = [base or program.hash_empty_tree(location)]
    if commit:
        ends.append(commit)

    with _copy_index(location) as environment:

        def diff(*arguments: str) -> bytes:
            return program.output(location, *_DIFF, *arguments, extra=environment)

        changed = program.split_fields(diff("--name-only", "-z", *ends, "--"))
        files = [file for file in changed if only is None or file in only]
        if files == changed:
            text = diff(*ends, "--")
        else:
            text = b"".join(diff(*ends, "--", *batch) for batch in _batch_paths(files))
    return Patch(text.decode(errors="replace"), files)


def follow_renames(
    store: Store, commit: str | None, files: Collection[str]
) -> dict[str, str | None]:
    """Map each of a commit's `files` that HEAD lacks to its new name, or to None if deleted."""
    if not (commit and files and store.has(commit)):
        return {}
    options = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=DR")
    listing = program.output(store.location, "diff-tree", *options, commit, "HEAD", "--")
    fields = iter(program.split_fields(listing))
    new_names = {}
    for status in fields:
        old_name = next(fields)
        new_name = next(fields) if status.startswith("R") else None
        if old_name in files:
            new_names[old_name] = new_name
    return new_names


def _batch_paths(files: list[str]) -> Iterator[list[str]]:
    for start in range(0, len(files), _PATHS_PER_COMMAND):
        yield program.literal_paths(files[start : start + _PATHS_PER_COMMAND])


@contextlib.contextmanager
def _copy_index(location: Location) -> Iterator[dict[str, str]]:
    """Yield the environment that aims git at a copy of the staging area.

    `git diff` locks and rewrites it, whatever GIT_OPTIONAL_LOCKS says.
    """
    with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
        copy = os.path.join(folder, "index")
        with contextlib.suppress(FileNotFoundError):
            # This keeps the file's time, by which git knows which entries to doubt.
            shutil.copy2(os.path.join(location.git_dir, "index"), copy)
        yield {"GIT_INDEX_FILE": copy}
