"""Collect what a gate evaluates: the files that it names, or all changes since the work began."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import printable, some
from syncd.core.definitions.layout import compile_file_patterns
from syncd.core.definitions.source import Source
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES, decode
from syncd.storage.git import diffs, sources
from syncd.storage.git.status import list_uncommitted, list_untracked
from syncd.storage.git.store import Store

# Checks leave these behind, and they are nobody's work.
_CACHES = re.compile(r"(^|/)(__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|node_modules)/")
_CLOCK_SLACK_SECONDS = 2  # The times of files come from a coarser clock.
_SNIFFED_BYTES = 8000
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Deliverables(NamedTuple):
    """The work that is handed in, as one text: the contents of some files, or a diff."""

    text: str
    files: dict[str, str | None]  # The blob id of each file, or None if it was deleted.
    base: str | None
    commit: str | None
    too_large: list[str]  # The files that the text only names.
    is_diff: bool = False

    @property
    def checked_text(self) -> str:
        """The text that a check reads.

        Of a diff that is the added lines, or else removing a word would count as having it.
        """
        if not self.is_diff:
            return self.text
        return "".join(line[1:] for line in self._select_lines("+"))

    @property
    def quotable_text(self) -> str:
        """The text that the judge may quote as evidence.

        A diff's headings prove nothing, and a quotation of several lines may leave its margin out.
        """
        if not self.is_diff:
            return self.text
        with_margin = "".join(self._select_lines("+", "-", " "))
        after = "".join(line[1:] for line in self._select_lines("+", " "))
        before = "".join(line[1:] for line in self._select_lines("-", " "))
        return with_margin + after + before

    def _select_lines(self, *margins: str) -> Iterator[str]:
        """Yield the lines of the diff's hunks that start with one of `margins`."""
        for file_diff in re.split(r"(?m)^diff --git ", self.text):
            hunks = file_diff.partition("\n@@")[2]
            for line in hunks.split("\n")[1:]:
                if line.startswith(margins):
                    yield line.removesuffix("\r") + "\n"


def collect_committed(
    store: Store, patterns: Sequence[str], began: str | None, only: Collection[str] | None = None
) -> Deliverables:
    """Collect from HEAD the files that match `patterns`.

    With no patterns, collect the diff since the commit `began`, of all files or `only` some.
    """
    head = store.head().commit
    source = sources.Committed(store, head)
    if patterns:
        return _collect_files(source, patterns, head)
    base = diffs.find_diff_base(store, began, head)
    patch, changed = diffs.diff_since(store, base, head, only)
    files = _find_blob_ids(source, changed)
    return Deliverables(patch, files, base, head, too_large=[], is_diff=True)


def collect_uncommitted(
    store: Store, patterns: Sequence[str], began: str | None, without: Collection[str] = ()
) -> Deliverables:
    """Collect from the work tree the files that match `patterns`.

    With no patterns, collect the diff since the commit `began`. Untracked files are part of it,
    except those in `without`.
    """
    head = store.head().commit
    source = sources.open_work_tree(store)
    if patterns:
        return _collect_files(source, patterns, head)
    base = diffs.find_diff_base(store, began, head)
    patch, changed = diffs.diff_since(store, base, None, None)
    untracked = sorted(set(_list_untracked(store)).difference(without))
    new_texts = {file: _read_text(source, file) for file in untracked if source.node(file)}
    for file, text in new_texts.items():
        patch += _diff_new_file(printable(file), text or "")
    files = _find_blob_ids(source, [*changed, *new_texts])
    return Deliverables(patch, files, base, head, _list_too_large(new_texts), is_diff=True)


def list_uncommitted_work(store: Store) -> list[str]:
    """List the files of the work tree that differ from HEAD."""
    files = list_uncommitted(store.location)
    return [printable(file) for file in files if not _CACHES.search(file)]


def select_files(patterns: Sequence[str], files: Sequence[str]) -> list[str]:
    """Select the files that match a gate's `deliverables`. With no patterns, that is all."""
    matches = compile_file_patterns(list(patterns))
    return [file for file in files if matches is None or matches(file)]


def find_stray_files(store: Store, started: str) -> list[str]:
    """List the untracked files that were there before the time `started`.

    Someone's stray notes are no part of the work, and must not go to a judge.
    """
    start = datetime.fromisoformat(started).timestamp() - _CLOCK_SLACK_SECONDS
    strays = []
    for file in _list_untracked(store):
        with suppress(OSError):
            stat = os.lstat(os.path.join(store.location.top, file))
            if max(stat.st_mtime, stat.st_ctime) < start:  # Moving a file changes only its ctime.
                strays.append(file)
    return strays


def _collect_files(source: Source, patterns: Sequence[str], head: str | None) -> Deliverables:
    nodes = source.files("")
    candidates = sorted(file for file in nodes if not _CACHES.search(file))
    _require_matches(patterns, candidates)
    texts = {file: _read_text(source, file) for file in select_files(patterns, candidates)}
    files: dict[str, str | None] = {printable(file): nodes[file].id for file in texts}
    return Deliverables(_join_texts(texts), files, None, head, _list_too_large(texts))


def _require_matches(patterns: Sequence[str], files: Sequence[str]) -> None:
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    unmatched = [pattern for pattern in wanted if not select_files([pattern], files)]
    if unmatched:
        message = f"no file matches the deliverable {some(unmatched)}"
        raise Refusal(Code.NO_DELIVERABLES, message, "make it, and hand the work in again")


def _join_texts(texts: dict[str, str | None]) -> str:
    shown = {
        printable(file): "(too large to show)" if text is None else text
        for file, text in texts.items()
    }
    if len(shown) == 1:
        # One file has no heading, so that it can be held against `equals` or a JSON Schema.
        [text] = shown.values()
        return text
    return "\n".join(f"=== {file} ===\n{text}" for file, text in shown.items())


def _diff_new_file(file: str, text: str) -> str:
    lines = text.splitlines()
    heading = [
        f"diff --git a/{file} b/{file}\n",
        "--- /dev/null\n",
        f"+++ b/{file}\n",
        f"@@ -0,0 +1,{len(lines)} @@\n",
    ]
    return "".join(heading + [f"+{line}\n" for line in lines])


def _find_blob_ids(source: Source, files: Sequence[str]) -> dict[str, str | None]:
    nodes = {printable(file): source.node(file) for file in files}
    return {file: node.id if node else None for file, node in nodes.items()}


def _list_too_large(texts: dict[str, str | None]) -> list[str]:
    return [printable(file) for file, text in texts.items() if text is None]


def _list_untracked(store: Store) -> list[str]:
    return [file for file in list_untracked(store) if not _CACHES.search(file)]


def _read_text(source: Source, file: str) -> str | None:
    """Return a file's text, or None if it is too large to read."""
    content = source.read(file)
    if _is_binary(content):
        return "(a binary file)"
    if len(content) > MAX_FILE_BYTES:
        return None
    try:
        return decode(content)
    except Unreadable:
        return content.decode(errors="replace")


def _is_binary(content: bytes) -> bool:
    start = content[:_SNIFFED_BYTES]
    if start.startswith(_UTF16_MARKS):
        return b"\0\0" in start  # UTF-16 text is full of single zero bytes.
    return b"\0" in start
