"""What has changed since a commit, as text."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from datetime import datetime

from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.store import Store

_PLAIN = (
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)
_DIFF = ("-c", "core.quotePath=false", "-c", "core.splitIndex=false", "diff", *_PLAIN)
_MOST_NAMES = 200  # in one command line


def point_of_departure(store: Store, began: str | None, head: str | None) -> str | None:
    """`began` if it leads to HEAD. After a rebase or a change of branch, the last commit that the two share."""
    if began is None or head is None:
        return None
    return (
        program.answer(store.location, "merge-base", began, head) if store.has(began) else None
    ) or head


def commit_before(store: Store, tip: str, time: str) -> str | None:
    """The last on the first-parent line. Commits' times are whole seconds, so the same second is passed over."""
    try:
        seconds = int(datetime.fromisoformat(time).timestamp()) - 1
    except (ValueError, OverflowError):
        return None  # Another clone may have recorded any time.
    return (
        program.answer(
            store.location, "rev-list", "-1", "--first-parent", f"--min-age={seconds}", tip, "--"
        )
        or None
    )


def diff_since(
    store: Store, base: str | None, commit: str | None, only: Collection[str] | None = None
) -> tuple[str, list[str]]:
    """The patch and its files, up to a commit, or else up to the tracked files in the work tree."""
    location = store.location
    ends = [base or program.empty_tree(location), *([commit] if commit else []), "--"]
    with _copy_of_the_index(location) as extra:
        names = program.fields(
            program.output(location, *_DIFF, "--name-only", "-z", *ends, extra=extra)
        )
        kept = [name for name in names if only is None or name in only]
        named = [f":(literal){name}" for name in kept]
        batches = (
            [[]]
            if kept == names
            else [named[at : at + _MOST_NAMES] for at in range(0, len(named), _MOST_NAMES)]
        )
        patches = [program.output(location, *_DIFF, *ends, *one, extra=extra) for one in batches]
    return b"".join(patches).decode(errors="replace"), kept


def later_names(store: Store, commit: str | None, files: Collection[str]) -> dict[str, str | None]:
    """Of those files of a commit that HEAD has renamed, the new name; of those that it has deleted, None."""
    if not (commit and files and store.has(commit)):
        return {}
    options = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=DR")
    fields = iter(
        program.fields(program.output(store.location, "diff-tree", *options, commit, "HEAD", "--"))
    )
    moves = [(next(fields), next(fields) if status.startswith("R") else None) for status in fields]
    return {old: new for old, new in moves if old in files}


def untracked(store: Store) -> list[str]:
    return program.fields(
        program.output(store.location, "ls-files", "-z", "--others", "--exclude-standard")
    )


def ignored(location: Location, folders: Collection[str]) -> list[str]:
    named = [f":(literal){folder}" for folder in folders]
    return program.fields(
        program.output(location, "ls-files", "-z", "-oi", "--exclude-standard", "--", *named)
    )


@contextlib.contextmanager
def _copy_of_the_index(location: Location) -> Iterator[dict[str, str]]:
    """`git diff` locks and rewrites the index, whatever GIT_OPTIONAL_LOCKS says."""
    with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
        copy = os.path.join(folder, "index")
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(
                os.path.join(location.git_dir, "index"), copy
            )  # By its time git knows which entries to doubt.
        yield {"GIT_INDEX_FILE": copy}
