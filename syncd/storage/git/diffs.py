"""Where to measure a piece of work from, and what became of its files."""

from collections.abc import Collection
from datetime import datetime

from syncd.storage.git import program
from syncd.storage.git.store import Store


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
