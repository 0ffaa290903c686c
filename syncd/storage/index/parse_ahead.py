"""Fills the parse cache on several cores, when there are thousands of new files to read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from syncd.base.forks import count_usable_cores
from syncd.core.check.catalog import Catalog
from syncd.core.check.documents import ParsedFiles
from syncd.core.check.entry import Part
from syncd.core.check.read_entries import name_summary
from syncd.core.definitions.layout import Slot
from syncd.core.definitions.parse import parse_definitions
from syncd.core.definitions.source import Source, Unavailable
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.storage.git.read_ahead import reading_ahead
from syncd.storage.git.sources import Overlay
from syncd.storage.git.store import Store
from syncd.storage.index.parse_cache import ParseCache

FEWEST_FILES_FOR_A_PROCESS = 500
_MOST_PROCESSES = 8
_BATCH_SIZE = 32


class _File(NamedTuple):
    path: str
    slot: Slot
    blob: str
    key: str  # Of its summary.


def parse_ahead(
    store: Store, source: Source, memo: ParseCache, *, keeps_documents: bool = False
) -> ParsedFiles:
    """Do the costly part of a whole catalog, which then finds it done, or does what is not.

    With `keeps_documents`, return those that were parsed, for a caller that will load them all.
    """
    cores = min(count_usable_cores(), _MOST_PROCESSES)
    # A partial clone fetches files in batches, and each process would fetch the same ones.
    if cores < 2 or not memo.is_preloaded or store.is_partial:
        return {}
    files = _list_definitions_if_many_are_new(source, memo)
    count = min(cores, len(files) // FEWEST_FILES_FOR_A_PROCESS)
    if count < 2:
        return {}

    job = _Job(store, source, memo, files, keeps_documents)
    store.close()  # Two processes cannot talk to one `git cat-file`.
    parsed: ParsedFiles = {}
    for share in memo.share_out([partial(job.do_share, number, count) for number in range(count)]):
        parsed |= share
    return parsed


def _list_definitions_if_many_are_new(source: Source, memo: ParseCache) -> list[_File]:
    configured = Catalog(source, memo, Part((), lambda kind, name: (), source.node))
    if not configured.is_configured:
        return []
    nodes = dict(configured.layout.files(source))
    # Counting is quick, and spares a check with few new files the rest.
    if memo.count_unknown(node.id for node in nodes.values()) < 2 * FEWEST_FILES_FOR_A_PROCESS:
        return []
    files = []
    for path, node in nodes.items():
        slot = configured.layout.slot(path)
        if slot and node.kind == "file":
            files.append(_File(path, slot, node.id, name_summary(slot, node)))
    return files


class _Job(NamedTuple):
    store: Store
    source: Source
    memo: ParseCache
    files: list[_File]
    keeps_documents: bool

    def do_share(self, number: int, count: int) -> ParsedFiles:
        """Prove one share of the paths, and parse one share of the other files."""
        paths = [file for file in self.files if file.slot.kind == "path"]
        others = [file for file in self.files if file.slot.kind != "path"]
        own_paths = _take_share(paths, number, count)
        own_others = _take_share(others, number, count)
        parsed: ParsedFiles = {}
        with reading_ahead(self.store, self._list_blobs([*own_paths, *own_others])):
            self._prove(own_paths, parsed)
            self._parse(own_others, parsed)
        return parsed if self.keeps_documents else {}

    def _list_blobs(self, files: list[_File]) -> list[str]:
        """List the edited files last, as git may lack them."""
        edited = self.source.paths if isinstance(self.source, Overlay) else ()
        return [file.blob for file in sorted(files, key=lambda file: file.path in edited)]

    def _prove(self, paths: Sequence[_File], parsed: ParsedFiles) -> None:
        by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        for file in self.files:
            by_name[file.slot.kind, file.slot.name].append(file.path)
        own = {file.path for file in paths}
        part = Part(own, lambda kind, name: by_name[kind, name], self.source.node)
        Catalog(self.source, self.memo, part, parsed)

    def _parse(self, files: Sequence[_File], parsed: ParsedFiles) -> None:
        new = [file for file in files if not self.memo.has(file.key)]
        for start in range(0, len(new), _BATCH_SIZE):
            batch = dict(self._read(new[start : start + _BATCH_SIZE]))
            results = parse_definitions([(file.slot.kind, batch[file]) for file in batch])
            for file, (summary, document) in zip(batch, results, strict=True):
                self.memo.add(file.key, summary)
                if self.keeps_documents:
                    parsed[file.path] = document

    def _read(self, files: list[_File]) -> Iterator[tuple[_File, bytes]]:
        """Yield each file's content. One that is too large or missing is left to the catalog."""
        for file in files:
            try:
                content = self.source.read(file.path, MAX_FILE_BYTES)
            except Unavailable:
                continue
            if len(content) <= MAX_FILE_BYTES:
                yield file, content


def _take_share(files: Sequence[_File], number: int, count: int) -> Sequence[_File]:
    return files[len(files) * number // count : len(files) * (number + 1) // count]
