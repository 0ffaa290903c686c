"""Keeps the content of many files in a few packs, where git would write a file for each."""

import contextlib
import os
from collections.abc import Iterator, Mapping

from syncd.storage.git.packs import Pack
from syncd.storage.git.store import Store
from syncd.storage.git.versions import LARGEST_TEXT, Version, get_blob

_MOST_BYTES_IN_A_PACK = 32 * 2**20  # A pack is made in memory.


def pack_files(store: Store, versions: Mapping[str, Version]) -> set[str]:
    """Pack each small file whose very bytes are its blob, and return those.

    The others have a filter or other line ends, or have changed since, and are left to git.
    """
    packed = set()
    pack = store.new_pack()
    size = 0
    for file, content in _read_verbatim_files(store, versions):
        if size > _MOST_BYTES_IN_A_PACK:
            _save(pack)
            pack = store.new_pack()
            size = 0
        pack.add("blob", content)
        packed.add(file)
        size += len(content)
    if packed:
        _save(pack)
    return packed


def _read_verbatim_files(
    store: Store, versions: Mapping[str, Version]
) -> Iterator[tuple[str, bytes]]:
    for file, version in versions.items():
        if version is None or not version.startswith("100"):
            continue
        with contextlib.suppress(OSError):
            with open(os.path.join(store.location.top, file), "rb") as stream:
                if os.fstat(stream.fileno()).st_size > LARGEST_TEXT:
                    continue
                content = stream.read()
            if store.hash_blob(content) == get_blob(version):
                yield file, content


def _save(pack: Pack) -> None:
    try:
        pack.save()
    finally:
        pack.release()
