"""What a gate evaluates: some files, or all that has changed since the work began."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import printable, some
from syncd.core.definitions.layout import matcher
from syncd.core.definitions.source import Source
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES, decode
from syncd.storage.git import diffs, sources
from syncd.storage.git import own_work as authorship
from syncd.storage.git.store import Store

# A check leaves these behind, and they are nobody's work.
_LITTER = re.compile(r"(^|/)(__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|node_modules)/")
_CLOCK_SLACK_SECONDS = 2


class Deliverables(NamedTuple):
    text: str
    files: dict[str, str | None]
    base: str | None
    commit: str | None
    too_large: list[str]  # files that the text only names
    is_diff: bool = False

    @property
    def written(self) -> str:
        """What a check reads. Of a diff that is the added lines, or removing a word would count as having it."""
        return self._lines("+", 1) if self.is_diff else self.text

    @property
    def quotable(self) -> str:
        """A diff's headings prove nothing, and a quotation of several lines may leave its margin out."""
        return (
            "".join((self._lines("+- ", 0), self._lines("+ ", 1), self._lines("- ", 1)))
            if self.is_diff
            else self.text
        )

    def _lines(self, margins: str, start: int) -> str:
        hunks = (file.partition("\n@@")[2] for file in re.split(r"(?m)^diff --git ", self.text))
        lines = (line for hunk in hunks for line in hunk.split("\n")[1:])
        return "".join(
            line[start:].removesuffix("\r") + "\n"
            for line in lines
            if line.startswith(tuple(margins))
        )


def uncommitted_among(store: Store, patterns: Sequence[str]) -> tuple[list[str], list[str]]:
    """The deliverables that differ from HEAD, and the other files that do."""
    changed = [
        printable(file) for file in sources.uncommitted(store.location) if not _LITTER.search(file)
    ]
    matches = matcher(list(patterns)) or bool
    return [file for file in changed if matches(file)], [
        file for file in changed if not matches(file)
    ]


def untracked_before(store: Store, started: str) -> list[str]:
    """Someone's stray notes are no part of the work, and must not go to a judge."""
    # A file's time comes from a coarser clock. The time of its last change of any kind also covers a move.
    moment = datetime.fromisoformat(started).timestamp() - _CLOCK_SLACK_SECONDS
    found = []
    for file in _untracked(store):
        with suppress(OSError):
            facts = os.lstat(os.path.join(store.location.top, file))
            found += [file] * (max(facts.st_mtime, facts.st_ctime) < moment)
    return found


def _untracked(store: Store) -> list[str]:
    return [file for file in diffs.untracked(store) if not _LITTER.search(file)]


def collect(
    store: Store,
    patterns: Sequence[str],
    began: str | None,
    committed_only: bool,
    only: Collection[str] | None = None,
    but: Collection[str] = (),
) -> Deliverables:
    """With no patterns it is the diff since `began`, of `only` these files, and of the untracked ones `but` these."""
    head = store.head().commit
    source = sources.Committed(store, head) if committed_only else sources.work_tree(store)
    if patterns:
        return _files(source, patterns, head)
    base = diffs.point_of_departure(store, began, head)
    patch, names = diffs.diff_since(store, base, head if committed_only else None, only)
    new = (
        []
        if committed_only
        else [file for file in sorted({*_untracked(store)} - {*but}) if source.node(file)]
    )
    texts = {file: _text(source, file) for file in new}
    for file, text in texts.items():
        name, lines = printable(file), (text or "").splitlines()
        patch += f"diff --git a/{name} b/{name}\n--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n"
        patch += "".join(f"+{line}\n" for line in lines)
    files = {
        printable(file): node.id if (node := source.node(file)) else None for file in (*names, *new)
    }
    return Deliverables(
        patch,
        files,
        base,
        head,
        [printable(file) for file, text in texts.items() if text is None],
        True,
    )


def collect_own(
    store: Store, began: str | None, others: Sequence[str], but: Collection[str] = ()
) -> Deliverables:
    """Committed work, less what was merged in from the commits `others`, and less the files `but`."""
    head = store.head().commit
    if head is None or not (others or but):
        return collect(store, (), began, committed_only=True)
    base = diffs.point_of_departure(store, began, head)
    start, files = authorship.own_work(store, base, head, others)
    return collect(store, (), start if others else base, committed_only=True, only=files - {*but})


def taken_in(
    store: Store,
    began: str | None,
    others: Sequence[str],
    branch: str,
    tips: Sequence[str],
    judged: Collection[str] | None,
) -> set[str]:
    """The files that only this other branch has changed since the work began, in commits that were not made here.

    Those `judged` at an earlier try are the work's own, however they have reached the branch.
    """
    head = store.head().commit
    if head is None or not tips:
        return set()
    base = diffs.point_of_departure(store, began, head)
    every, own = (
        authorship.own_work(store, base, head, [*others, *more])[1] for more in ((), tips)
    )
    made = (
        authorship.files_made_here(store, began, head, branch, judged is not None)
        if every - own
        else None
    )
    if made is None:
        return set()
    theirs = {file for tip in tips for file in authorship.own_work(store, base, tip, ())[1]}
    made |= {file for file in every | theirs if printable(file) in (judged or ())}
    # Work that the branch has since renamed could be in any of its files.
    return (
        every - own - made
        if all(map(sources.Committed(store, head).node, made & theirs))
        else set()
    )


def _files(source: Source, patterns: Sequence[str], head: str | None) -> Deliverables:
    everything = {
        file: node for file, node in sorted(source.files("").items()) if not _LITTER.search(file)
    }
    wanted = [one for one in patterns if not one.startswith("!")]
    if absent := [one for one in wanted if not any(map(matcher([one]) or bool, everything))]:
        raise Refusal(
            Code.NO_DELIVERABLES,
            f"no file matches the deliverable {some(absent)}",
            "make it, and hand the work in again",
        )
    texts = {file: _text(source, file) for file in filter(matcher(list(patterns)), everything)}
    shown = {
        printable(file): "(too large to show)" if text is None else text
        for file, text in texts.items()
    }
    # One file stands alone, so that it can be held against `equals` or a JSON Schema.
    text = "\n".join(
        content if len(shown) == 1 else f"=== {file} ===\n{content}"
        for file, content in shown.items()
    )
    files: dict[str, str | None] = {printable(file): everything[file].id for file in texts}
    return Deliverables(
        text, files, None, head, [printable(file) for file, text in texts.items() if text is None]
    )


def _text(source: Source, file: str) -> str | None:
    """None for text that is too large to read."""
    content = source.read(file)
    if b"\0\0" in content[:8000] or (
        b"\0" in content[:8000] and content[:2] not in (b"\xff\xfe", b"\xfe\xff")
    ):
        return "(a binary file)"
    if len(content) > MAX_FILE_BYTES:
        return None
    try:
        return decode(content)
    except Unreadable:
        return content.decode(errors="replace")
