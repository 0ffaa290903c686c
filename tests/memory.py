"""A whole `check` of files in memory, which is quick enough to run thousands of times."""

from syncd.base.canonical import canonical, digest
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.source import Node


class InMemory:
    def __init__(self, files):
        self._files = files

    def node(self, path):
        if path in self._files:
            return Node("file", digest(self._files[path]))
        return Node("folder", path) if self.files(path) else None

    def files(self, folder):
        return {
            name: self.node(name)
            for name in self._files
            if not folder or name.startswith(f"{folder}/")
        }

    def read(self, path, limit=None):
        return self._files.get(path, b"")


class NoMemo:
    def recall(self, key, work):
        return work()


def check(files):
    """Return the diagnostics. They, and all that would be served, must be fit for JSON."""
    catalog = Catalog(InMemory({".syncd.yaml": b"format: 1\n"} | files), NoMemo())
    diagnostics = catalog.diagnostics()
    documents = [catalog.document(entry) for entry in catalog.entries if not entry.left_out]
    canonical([diagnostics, catalog.config, documents])
    return diagnostics
