"""Fills the parse cache on several cores, when a check has thousands of new files to read."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from syncd.base.forks import count_usable_cores
from syncd.core.check.catalog import Catalog
from syncd.core.check.documents import Documents
from syncd.core.check.entry import Part
from syncd.core.check.read_entries import name_summary
from syncd.core.definitions.layout import Layout, Slot
from syncd.core.definitions.source import Node, Source
from syncd.storage.git.store import Store
from syncd.storage.index.parse_cache import ParseCache

FEWEST_FILES_FOR_A_PROCESS = 500
_MOST_PROCESSES = 8

_File = tuple[str, Slot, Node]


def parse_ahead(store: Store, source: Source, memo: ParseCache) -> None:
    """Do the costly part of a whole check. The check then finds it done, or does what is not."""
    cores = min(count_usable_cores(), _MOST_PROCESSES)
    # A partial clone fetches files in batches, and each process would fetch the same ones.
    if cores < 2 or not memo.is_preloaded or store.is_partial:
        return
    configured = Catalog(source, memo, Part((), lambda kind, name: (), source.node))
    if not configured.is_configured:
        return
    layout = configured.layout
    # Counting is quick, and spares a check with few new files the rest.
    nodes = dict(layout.files(source))
    if memo.count_unknown(node.id for node in nodes.values()) < 2 * FEWEST_FILES_FOR_A_PROCESS:
        return

    files = _list_definitions(layout, nodes)
    count = min(cores, len(files) // FEWEST_FILES_FOR_A_PROCESS)
    if count > 1:
        store.close()  # Two processes cannot talk to one `git cat-file`.
        memo.share_out([partial(_check_share, source, memo, files, n, count) for n in range(count)])


def _list_definitions(layout: Layout, nodes: dict[str, Node]) -> list[_File]:
    files = []
    for file, node in nodes.items():
        slot = layout.slot(file)
        if slot and node.kind == "file":
            files.append((file, slot, node))
    return files


def _check_share(
    source: Source, memo: ParseCache, files: list[_File], number: int, count: int
) -> None:
    """Prove one share of the paths, and parse one share of all the files."""
    by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
    for file, slot, _ in files:
        by_name[slot.kind, slot.name].append(file)
    paths = [each for each in files if each[1].kind == "path"]
    own_paths = {file for file, _, _ in _take_share(paths, number, count)}
    Catalog(source, memo, Part(own_paths, lambda kind, name: by_name[kind, name], source.node))

    others = [each for each in files if each[1].kind != "path"]
    for file, slot, node in _take_share(others, number, count):
        memo.recall(name_summary(slot, node), partial(Documents(source).parse, slot.kind, file))


def _take_share(files: Sequence[_File], number: int, count: int) -> Sequence[_File]:
    return files[len(files) * number // count : len(files) * (number + 1) // count]
