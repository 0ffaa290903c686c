"""Versions of single files: reading, comparing and merging them. Nothing here writes an object."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from syncd.base.errors import SyncdError
from syncd.core.engine.fingerprints import add_up, fingerprint_name, fingerprint_text
from syncd.storage.git import program
from syncd.storage.git.objects import FOLDER
from syncd.storage.git.store import Store

Version = str | None  # MODE:ID, as in a git tree. None stands for a file that is absent.

# A larger file is known by its id alone. Records hold fingerprints, so this must not change.
LARGEST_TEXT = 4 * 2**20

_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none")
_COUNT_LINES = (
    "diff",
    "--no-index",
    "--numstat",
    "-z",
    "--minimal",
    "--no-renames",
    "--no-textconv",
)
_LINE_COUNT = re.compile(rb"(\d+)\t(\d+)\t\0[^\0]*\0[^\0]*/(\d+)\0")
_MOST_CONFLICTS = 127  # `git merge-file` exits with their number, and with more if it fails.


class Edit(NamedTuple):
    """A file before and after. It had the `former_name`, if it was renamed."""

    before: Version
    after: Version
    former_name: str | None = None


class Merged(NamedTuple):
    """The result of a merge. Where there is a conflict, a text has the lines of both sides."""

    version: Version
    has_conflict: bool


class Versions:
    """The versions of a repository's files, and any that merging them has made."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._merged: dict[str, bytes] = {}
        self._line_counts: dict[Version, int | None] = {None: 0}
        self._list_folder = cache(store.items)
        self._find_tree = cache(store.find_tree)
        self._read_blob = lru_cache(maxsize=64)(self._load_blob)
        self.fingerprint = cache(self._take_fingerprint)

    def find(self, commit: str | None, file: str) -> Version:
        tree = self._find_tree(commit) if commit else None
        *folders, name = file.split("/")
        for folder in folders:
            item = self._list_folder(tree).get(folder)
            tree = item.id if item and item.mode == FOLDER else None
        item = self._list_folder(tree).get(name)
        return f"{item.mode:o}:{item.id}" if item and item.mode != FOLDER else None

    def diff(self, old: str | None, new: str | None, *, renames: bool = False) -> dict[str, Edit]:
        """Return the edit of each file that differs between two commits."""
        if old == new:
            return {}
        location = self.store.location
        ends = [commit or program.hash_empty_tree(location) for commit in (old, new)]
        option = "--find-renames" if renames else "--no-renames"
        return dict(_parse_raw(program.output(location, "diff-tree", *_RAW, option, *ends, "--")))

    def list_history(self, since: Sequence[str], tip: str) -> dict[str, list[Edit]]:
        """Return each file's edits along the first parents of `tip` after `since`, newest first."""
        listing = program.output(
            self.store.location,
            *program.config_options("log.showSignature=false"),
            *("log", "--format=", "--first-parent", "-m", "--find-renames", *_RAW),
            *(tip, "--not", *since, "--"),
        )
        history: dict[str, list[Edit]] = {}
        for file, edit in _parse_raw(listing):
            history.setdefault(file, []).append(edit)
        return history

    def read(self, version: Version) -> bytes | None:
        """Return the content of a plain file, unless it is too large or this clone lacks it."""
        if version is None or not version.startswith("100"):
            return None
        blob = get_blob(version)
        return self._merged[blob] if blob in self._merged else self._read_blob(blob)

    def subtract(self, after: Version, before: Version) -> int:
        """Return the fingerprint of the edit between two versions."""
        return add_up([self.fingerprint(after), -self.fingerprint(before)])

    def merge(self, ours: Version, ancestor: Version, theirs: Version) -> Merged:
        """Apply to `ours` the edit from `ancestor` to `theirs`."""
        if ours == ancestor:
            return Merged(theirs, has_conflict=False)
        if theirs in (ancestor, ours):
            return Merged(ours, has_conflict=False)
        contents = [self.read(ours), self.read(ancestor) if ancestor else b"", self.read(theirs)]
        texts = [content for content in contents if content is not None]
        result = self._merge_texts(texts) if texts == contents else None
        if result is None or ours is None or theirs is None:
            return Merged(ours, has_conflict=True)

        text, has_conflict = result
        blob = self.store.hash_blob(text)
        self._merged[blob] = text
        keeps_mode = ancestor is not None and get_mode(ours) == get_mode(ancestor)
        return Merged(f"{get_mode(theirs if keeps_mode else ours)}:{blob}", has_conflict)

    def count_lines(self, edits: Sequence[Edit]) -> list[int | None]:
        """Count the lines that each edit adds and removes. None is for what is not text."""
        counts: list[int | None] = []
        to_compare = {}
        for number, edit in enumerate(edits):
            if edit.before and edit.after:
                to_compare[number] = edit
                counts.append(None)
            else:  # Every line counts, so there is nothing to compare.
                counts.append(self._count_whole(edit.before or edit.after))
        if to_compare:
            for number, count in self._count_differing_lines(to_compare).items():
                counts[number] = count
        return counts

    def _count_whole(self, version: Version) -> int | None:
        if version not in self._line_counts:
            self._line_counts[version] = _count_all_lines(self.read(version))
        return self._line_counts[version]

    def _count_differing_lines(self, edits: Mapping[int, Edit]) -> dict[int, int]:
        """Count for each edit whose two sides are text."""
        import tempfile  # These are slow to load, and the guard seldom gets here.
        from pathlib import Path

        counts = {}
        with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
            old, new = Path(folder, "old"), Path(folder, "new")
            old.mkdir()
            new.mkdir()
            for number, edit in edits.items():
                before = self.read(edit.before)
                after = self.read(edit.after)
                if before is None or after is None or b"\0" in before or b"\0" in after:
                    continue
                counts[number] = 0
                (old / str(number)).write_bytes(before)
                (new / str(number)).write_bytes(after)
            listing = program.attempt(self.store.location, *_COUNT_LINES, str(old), str(new))
        for added, removed, number in _LINE_COUNT.findall(listing.stdout):
            counts[int(number)] = int(added) + int(removed)
        return counts

    def _load_blob(self, blob: str) -> bytes | None:
        try:
            content = self.store.read(blob)
        except SyncdError:
            return None  # An id in a record may be of a version that was never pushed.
        return content if len(content) <= LARGEST_TEXT else None

    def _take_fingerprint(self, version: Version) -> int:
        if version is None:
            return 0
        content = self.read(version)
        self._line_counts[version] = _count_all_lines(content)  # So that it is read only once.
        body = fingerprint_name(get_blob(version)) if content is None else fingerprint_text(content)
        return add_up([body, fingerprint_name(get_mode(version))])

    def _merge_texts(self, texts: Sequence[bytes]) -> tuple[bytes, bool] | None:
        """Return the merged text and whether it had a conflict, or None if git calls it binary."""
        location = self.store.location
        import tempfile  # These are slow to load, and the guard seldom gets here.
        from pathlib import Path

        with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
            files = [os.path.join(folder, name) for name in ("ours", "ancestor", "theirs")]
            for file, text in zip(files, texts, strict=True):
                Path(file).write_bytes(text)
            plain = program.attempt(location, "merge-file", "--stdout", *files)
            if plain.returncode == 0:
                return plain.stdout, False
            if plain.returncode > _MOST_CONFLICTS:
                return None
            return program.output(location, "merge-file", "--stdout", "--union", *files), True


def _count_all_lines(text: bytes | None) -> int | None:
    if text is None or b"\0" in text:
        return None
    has_open_end = bool(text) and not text.endswith(b"\n")
    return text.count(b"\n") + int(has_open_end)


def make_version(mode: str, object_id: str) -> Version:
    """Make a version from git's output, in which a mode of zeros means that there is no file."""
    return f"{mode}:{object_id}" if mode.strip("0") else None


def get_mode(version: str) -> str:
    return version.partition(":")[0]


def get_blob(version: str) -> str:
    return version.partition(":")[2]


def _parse_raw(listing: bytes) -> Iterator[tuple[str, Edit]]:
    fields = iter(program.split_fields(listing))
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header.lstrip("\n:").split()
        former_name = next(fields) if status.startswith(("R", "C")) else None
        before = make_version(old_mode, old_id)
        after = make_version(new_mode, new_id)
        yield next(fields), Edit(before, after, former_name)
