"""Adds up what each client loads in every conversation, and compares two revisions."""

from collections import Counter

from syncd.base.replies.instructions import ClientLoad, FileLoadChange, LoadChange, LoadedFile
from syncd.base.wording import printable
from syncd.core.definitions.instructions.kinds import CLIENTS
from syncd.core.definitions.instructions.loading import list_loaded
from syncd.core.definitions.source import Source


def measure_loads(source: Source) -> list[ClientLoad]:
    """Measure each client that loads anything."""
    loads = []
    for client in CLIENTS:
        files = [
            LoadedFile(file=printable(loaded.file), part=loaded.part, characters=len(loaded.text))
            for loaded in list_loaded(source, client)
        ]
        files.sort(key=lambda file: (-file["characters"], file["file"]))
        total = sum(file["characters"] for file in files)
        if files:
            loads.append(ClientLoad(client=client, characters=total, files=files))
    return loads


def compare_loads(base: Source, head: Source) -> list[LoadChange]:
    """List the clients that load more or less of some file."""
    old_loads = measure_loads(base)
    new_loads = measure_loads(head)
    changes = []
    for client in CLIENTS:
        old = _count_by_file(old_loads, client)
        new = _count_by_file(new_loads, client)
        files = [
            FileLoadChange(file=file, before=old[file], after=new[file])
            for file in sorted(old.keys() | new.keys())
            if old[file] != new[file]
        ]
        files.sort(key=lambda file: -abs(file["after"] - file["before"]))
        if files:
            changes.append(
                LoadChange(client=client, before=old.total(), after=new.total(), files=files)
            )
    return changes


def _count_by_file(loads: list[ClientLoad], client: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for load in loads:
        if load["client"] == client:
            for file in load["files"]:
                counts[file["file"]] += file["characters"]
    return counts
