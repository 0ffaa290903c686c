"""Collect what a gate evaluates: the files that it names, or all changes since the work began."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from fnmatch import fnmatchcase

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import printable, some, some_files
from syncd.core.definitions.layout import compile_file_patterns
from syncd.core.definitions.litter import is_by_product
from syncd.gates.deliverables import Deliverables, read_changes, read_files
from syncd.gates.file_text import read_text
from syncd.gates.listing import MOST_FILES_READ, list_changes, list_files
from syncd.storage.git.changes import (
    Change,
    DiskTree,
    File,
    Wanted,
    is_written_since,
    list_committed_changes,
)
from syncd.storage.git.diffs import find_diff_base
from syncd.storage.git.status import list_status
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Version

# Checks leave these behind, and they are nobody's work.
_CACHES = re.compile(r"(^|/)(__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|node_modules)/")
# When git ignores one of these, it holds someone's own keys or settings.
_SECRETS = re.compile(
    r"""(?:\A|/)(?:
        \.env(?:rc|[._-][^/]+)? | \.(?:netrc|npmrc|pypirc|htpasswd) | id_(?:rsa|dsa|ecdsa|ed25519)
        | \.?(?:secrets?|credentials)(?:[./].+)? | [^/]+\.local(?:\.[^/]+)?
        | [^/]+\.(?:env|pem|key|p12|pfx|secrets?|tfvars|tfstate)
    )\Z""",
    re.VERBOSE,
)
_CLOCK_SLACK_SECONDS = 2  # The times of files come from a coarser clock.


def names_files(patterns: Sequence[str]) -> bool:
    """Return whether a gate reads whole files. With no pattern but exclusions, it reads a diff."""
    return bool(_drop_exclusions(patterns))


def is_cache(file: str) -> bool:
    return _CACHES.search(file) is not None


def select_files(patterns: Sequence[str], files: Iterable[str]) -> list[str]:
    """Select the files that match a gate's `deliverables`."""
    return list(filter(_compile(patterns), files))


def collect_committed(
    store: Store, patterns: Sequence[str], began: str | None, only: Collection[str] | None = None
) -> Deliverables:
    """Collect from HEAD the files that `patterns` name.

    If they name none, collect the diff since the commit `began`, of all files or `only` some.
    """
    head = store.head().commit
    matches = _compile(patterns)
    if names_files(patterns):
        files = _keep_named(patterns, list_committed_changes(store, None, head, matches))
        return read_files(files, head, _list_unmatched(patterns, files))

    is_listed = _compile_list(only)
    base = find_diff_base(store, began, head)
    changes = list_committed_changes(
        store, base, head, lambda path: matches(path) and is_listed(path)
    )
    return read_changes(changes, base, head)


def collect_uncommitted(
    store: Store,
    patterns: Sequence[str],
    began: str | None,
    started: str,
    *,
    needs_text: bool = True,
    known: Mapping[str, Version] | None = None,
) -> Deliverables:
    """Collect from the work tree the files that `patterns` name.

    If they name none, collect the diff since the commit `began`. The work began at `started`.
    A file whose version is `known` is not opened for its id.
    """
    head = store.head().commit
    work_tree = DiskTree(store, known)
    matches = _compile(patterns)
    since = _to_seconds(started)
    top = store.location.top
    if names_files(patterns):
        files = _collect_named(work_tree, top, patterns, since)
        build = read_files if needs_text or len(files) <= MOST_FILES_READ else list_files
        return build(files, head, _list_unmatched(patterns, files))

    # Someone's stray notes are no part of the work, and must not go to a judge.
    untracked = work_tree.list_untracked()
    caches = set(filter(_CACHES.search, untracked))
    strays = {file for file in untracked if not is_written_since(top, file, since)} - caches
    left_out = strays | caches
    base = find_diff_base(store, began, head)
    changes = list(
        work_tree.list_changes(base, lambda path: matches(path) and path not in left_out, since)
    )
    by_products = set(filter(is_by_product, untracked))
    if not needs_text and len(changes) > MOST_FILES_READ:
        return list_changes(changes, base, head, lambda path: path not in by_products)
    work = [
        change
        for change in changes
        if change.path not in by_products or _has_text(change.path, change.after)
    ]
    return read_changes(work, base, head)._replace(strays=sorted(map(printable, strays)))


def require_all_matched(store: Store, deliverables: Deliverables) -> None:
    """Refuse unless each pattern matched a file."""
    if not deliverables.unmatched:
        return
    message = f"no file matches the deliverable {some(deliverables.unmatched)}"
    ignored = select_files(deliverables.unmatched, DiskTree(store).list_ignored())
    if ignored:
        message += f", as git ignores {some_files(ignored)}"
        hint = "commit it with `git add --force`, and hand the work in again"
        raise Refusal(Code.NO_DELIVERABLES, message, hint)
    if deliverables.unread:
        raise deliverables.explain_unread()  # A submodule that is absent may have the file.
    raise Refusal(Code.NO_DELIVERABLES, message, "make it, and hand the work in again")


def list_uncommitted_work(store: Store) -> list[str]:
    """List the files of the work tree that differ from HEAD."""
    files = DiskTree(store).list_uncommitted()
    return [printable(file) for file in files if not is_cache(file)]


def drop_local_files(store: Store, files: Sequence[str], started: str) -> list[str]:
    """Drop the uncommitted files that `git status` omits and that are older than `started`.

    They are how someone set this worktree up, as with a `skip-worktree` file of settings.
    """
    if not files:
        return []
    shown = set(map(printable, list_status(store.location)))
    since = _to_seconds(started)
    top = store.location.top

    def is_old(file: str) -> bool:
        return is_written_since(top, file, 0) and not is_written_since(top, file, since)

    return [file for file in files if file in shown or not is_old(file)]


def _drop_exclusions(patterns: Sequence[str]) -> list[str]:
    return [pattern for pattern in patterns if not pattern.startswith("!")]


def _compile(patterns: Sequence[str]) -> Wanted:
    everything = [] if names_files(patterns) else ["*"]
    matches = compile_file_patterns([*everything, *patterns]) if patterns else None
    return matches or (lambda _: True)


def _compile_list(files: Collection[str] | None) -> Wanted:
    """Match these files, the folders that they are in, and all that is in a listed submodule."""
    if files is None:
        return lambda _: True
    listed = set(map(printable, files))
    folders = {folder + "/" for file in listed for folder in _list_folders(file)}

    def is_listed(path: str) -> bool:
        path = printable(path)
        return path in folders or not listed.isdisjoint([path, *_list_folders(path)])

    return is_listed


def _list_folders(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def _keep_named(patterns: Sequence[str], changes: Iterable[Change]) -> dict[str, File]:
    """Return the files by path. One in a cache counts only for a pattern that spells the cache."""
    files = {change.path: change.after for change in changes if change.after}
    return {path: files[path] for path in _drop_caches(patterns, files)}


def _drop_caches(patterns: Sequence[str], files: Iterable[str]) -> list[str]:
    named = _drop_exclusions(patterns)
    spelt = compile_file_patterns(list(filter(_CACHES.search, named))) or (lambda _: False)
    return [file for file in files if not _CACHES.search(file) or spelt(file)]


def _collect_named(
    work_tree: DiskTree, top: str, patterns: Sequence[str], since: float
) -> dict[str, File]:
    """Collect the work tree's files that `patterns` name, less what only lies beside the work."""
    files = _keep_named(patterns, work_tree.list_changes(None, _compile(patterns), since=0))
    by_products = filter(is_by_product, files.keys() & work_tree.list_untracked())
    clutter = {path for path in by_products if not _has_text(path, files[path])}

    unmatched = _list_unmatched(patterns, files.keys() - clutter)
    ignored = _collect_ignored(work_tree, top, patterns, unmatched, since)
    clutter |= {path for path in ignored if is_by_product(path) or _SECRETS.search(path)}
    files |= ignored

    clutter -= _select_asked_for(patterns, clutter, files.keys() - clutter)
    return {path: file for path, file in files.items() if path not in clutter}


def _select_asked_for(patterns: Sequence[str], clutter: set[str], work: set[str]) -> set[str]:
    """Select the clutter that a pattern asks for: by name, like `*.log`, or as its only match."""
    unmatched = _list_unmatched(patterns, work)
    asked_for = set()
    for pattern in _drop_exclusions(patterns):
        name = pattern.rpartition("/")[2]
        for path in select_files([pattern], clutter):
            is_named = name.strip("*.") and fnmatchcase(path.rpartition("/")[2], name)
            if is_named or pattern in unmatched:
                asked_for.add(path)
    return asked_for


def _has_text(path: str, file: File | None) -> bool:
    return file is not None and not file.leads_to_folder and read_text(path, file).text is not None


def _collect_ignored(
    work_tree: DiskTree, top: str, patterns: Sequence[str], unmatched: Sequence[str], since: float
) -> dict[str, File]:
    """Collect the ignored files that are deliverables.

    Those are all that a pattern has to match, and any text that was written during the work. The
    rest, such as settings and what a compiler leaves, only happen to lie beside the work.
    """
    ignored = select_files(patterns, _drop_caches(patterns, work_tree.list_ignored()))
    needed = set(select_files(unmatched, ignored)) if unmatched else set()
    written = [
        file for file in ignored if file not in needed and is_written_since(top, file, since)
    ]
    files = work_tree.open_ignored([*needed, *written])
    return {
        path: file for path, file in files.items() if path in needed or _may_be_text(path, file)
    }


def _may_be_text(path: str, file: File) -> bool:
    read = read_text(path, file)
    return not file.leads_to_folder and (read.text is not None or read.is_too_large)


def _list_unmatched(patterns: Sequence[str], files: Collection[str]) -> list[str]:
    named = _drop_exclusions(patterns)
    return [pattern for pattern in named if not any(map(_compile([pattern]), files))]


def _to_seconds(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp() - _CLOCK_SLACK_SECONDS
    except (ValueError, OverflowError):
        return 0  # Another clone may have recorded any time.
