"""Notes which files a compilation looked at, so that a commit that touches none costs nothing."""

from syncd.core.definitions.source import READ_LIMIT, Node, Search, Source, Unavailable

Inputs = dict[str, str]  # from a path, ending in / for a whole folder, to what was there


class RecordingSource:
    """A source that notes in `inputs` each path that it is asked about."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.inputs: Inputs = {}

    def node(self, path: str) -> Node | None:
        self._record(path)
        return self._source.node(path)

    def files(self, folder: str) -> dict[str, Node]:
        self._record(folder + "/")
        return self._source.files(folder)

    def find(self, search: Search) -> list[str]:
        """Search with no note of it, which would make every commit count as a change."""
        return self._source.find(search)

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        return self._source.read(path, limit)

    def read_if_available(self, path: str, limit: int = READ_LIMIT) -> bytes:
        """Read a file to quote from it. One whose content is not to be had is empty."""
        try:
            return self.read(path, limit)
        except Unavailable:
            return b""

    def _record(self, path: str) -> None:
        self.inputs[path] = _fingerprint(self._source, path)


def find_changed_inputs(inputs: Inputs, source: Source) -> Inputs:
    """Return the inputs that differ in `source`, as they are there."""
    current = {path: _fingerprint(source, path) for path in inputs}
    return {path: found for path, found in current.items() if found != inputs[path]}


def _fingerprint(source: Source, path: str) -> str:
    node = source.node(path.removesuffix("/"))
    if node is None:
        return ""
    if node.kind == "folder" and not path.endswith("/"):
        return node.kind  # It was only passed through, so what it holds does not matter.
    if node.is_executable:
        return f"executable {node.id}"
    return f"{node.kind} {node.id}"
