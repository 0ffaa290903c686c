"""Notes which files a compilation looked at, so that a commit that touches none of them costs nothing."""

from syncd.core.definitions.source import Node, Source

Inputs = dict[str, str]  # a path, ending in / for a whole folder, to what was there


class Watched:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.inputs: Inputs = {}

    def node(self, path: str) -> Node | None:
        self.inputs[path] = _seen(self._source, path)
        return self._source.node(path)

    def files(self, folder: str) -> dict[str, Node]:
        self.inputs[folder + "/"] = _seen(self._source, folder + "/")
        return self._source.files(folder)

    def read(self, path: str) -> bytes:
        return self._source.read(path)


def changed(inputs: Inputs, source: Source) -> Inputs:
    """Those that differ in this source, as they are there."""
    return {path: now for path, seen in inputs.items() if (now := _seen(source, path)) != seen}


def _seen(source: Source, path: str) -> str:
    node = source.node(path.removesuffix("/"))
    if node is None:
        return ""
    is_only_passed_through = node.kind == "folder" and not path.endswith("/")
    return node.kind if is_only_passed_through else f"{node.kind} {node.id}"
