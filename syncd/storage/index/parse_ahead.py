"""Fills the parse cache on several cores, when there are thousands of new files to read."""

import mmap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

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

_Item = TypeVar("_Item")


class _File(NamedTuple):
    path: str
    slot: Slot
    blob: str
    key: str  # Of its summary.


def parse_ahead(
    store: Store, source: Source, memo: ParseCache, *, keeps_documents: bool = False
) -> ParsedFiles:
    """Parse and prove the new files, so that a whole catalog finds their summaries in `memo`.

    With `keeps_documents`, return the parsed documents, for a caller that will load them all.
    """
    cores = min(count_usable_cores(), _MOST_PROCESSES)
    # A partial clone fetches files in batches, and each process would fetch the same ones.
    if cores < 2 or not memo.is_preloaded or store.is_partial:
        return {}
    files = _list_definitions_if_many_are_new(source, memo)
    count = min(cores, len(files) // FEWEST_FILES_FOR_A_PROCESS)
    if count < 2:
        return {}

    job = _Job(store, source, memo, files, keeps_documents=keeps_documents)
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


class _Job:
    """The work that the processes share. Each has its own copy of this, apart from `_is_taken`."""

    def __init__(
        self,
        store: Store,
        source: Source,
        memo: ParseCache,
        files: list[_File],
        *,
        keeps_documents: bool,
    ) -> None:
        self._store = store
        self._source = source
        self._memo = memo
        self._files = files
        self._keeps_documents = keeps_documents
        self._parsed: ParsedFiles = {}
        self._paths = [file for file in files if file.slot.kind == "path"]
        others = [file for file in files if file.slot.kind != "path"]
        starts = range(0, len(others), _BATCH_SIZE)
        self._batches = [others[start : start + _BATCH_SIZE] for start in starts]
        # A byte for each batch. It needs no lock, as a batch that is done twice costs only time.
        self._is_taken = mmap.mmap(-1, len(self._batches) + 1)

    def do_share(self, number: int, count: int) -> ParsedFiles:
        """Prove a share of the paths, and parse a share of the rest. Then help the others parse."""
        paths = _take_share(self._paths, number, count)
        all_batches = range(len(self._batches))
        own_batches = _take_share(all_batches, number, count)
        files = [file for batch in own_batches for file in self._batches[batch]]
        with reading_ahead(self._store, self._list_blobs([*paths, *files])):
            self._prove(paths)
            for batch in (*own_batches, *reversed(all_batches)):
                if not self._is_taken[batch]:
                    self._is_taken[batch] = True
                    self._parse(self._batches[batch])
        return self._parsed if self._keeps_documents else {}

    def _list_blobs(self, files: list[_File]) -> list[str]:
        """List the edited files last, as git may lack them."""
        edited = self._source.paths if isinstance(self._source, Overlay) else ()
        return [file.blob for file in sorted(files, key=lambda file: file.path in edited)]

    def _prove(self, paths: Sequence[_File]) -> None:
        by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        for file in self._files:
            by_name[file.slot.kind, file.slot.name].append(file.path)
        own = {file.path for file in paths}
        part = Part(own, lambda kind, name: by_name[kind, name], self._source.node)
        Catalog(self._source, self._memo, part, self._parsed)

    def _parse(self, files: list[_File]) -> None:
        contents = dict(self._read([file for file in files if not self._memo.has(file.key)]))
        results = parse_definitions([(file.slot.kind, contents[file]) for file in contents])
        for file, (summary, document) in zip(contents, results, strict=True):
            self._memo.add(file.key, summary)
            if self._keeps_documents:
                self._parsed[file.path] = document

    def _read(self, files: list[_File]) -> Iterator[tuple[_File, bytes]]:
        """Yield each file's content. One that is too large or missing is left to the catalog."""
        for file in files:
            try:
                content = self._source.read(file.path, MAX_FILE_BYTES)
            except Unavailable:
                continue
            if len(content) <= MAX_FILE_BYTES:
                yield file, content


def _take_share(items: Sequence[_Item], number: int, count: int) -> Sequence[_Item]:
    return items[len(items) * number // count : len(items) * (number + 1) // count]
