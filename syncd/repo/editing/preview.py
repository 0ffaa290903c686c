"""The files as an edit would leave them, so that it can be checked before anything is written."""

from collections.abc import Container, Mapping

from syncd.core.definitions.source import Node, Source
from syncd.storage.git.disk import Loaded
from syncd.storage.git.sources import Overlay
from syncd.storage.git.store import Store


def preview_files(
    store: Store,
    source: Source,
    contents: Mapping[str, bytes | None],
    executables: Container[str] = (),
) -> Source:
    """Return the source with these files written. None removes a file."""

    def load(file: str) -> Loaded:
        content = contents[file]
        if content is None:
            return None
        return Node("file", store.hash_blob(content), file in executables), lambda _: content

    return Overlay(source, contents, load)
