"""A library's copy, seen as the repository that it came from."""

from syncd.core.definitions.source import READ_LIMIT, Node, Search, Source, list_parents


class FolderSource:
    """The files under one folder. No name and no link leads out of it."""

    def __init__(self, source: Source, folder: str) -> None:
        self._source = source
        self._prefix = folder + "/"
        listed = source.files(folder)
        self._files = {path.removeprefix(self._prefix): listed[path] for path in sorted(listed)}
        self._folders = {"", *(parent for path in self._files for parent in list_parents(path))}

    def node(self, path: str) -> Node | None:
        if path in self._folders:
            return Node("folder", "")
        return self._files.get(path)

    def files(self, folder: str) -> dict[str, Node]:
        prefix = folder + "/" if folder else ""
        return {path: node for path, node in self._files.items() if path.startswith(prefix)}

    def find(self, search: Search) -> list[str]:
        files = self._files.items()
        return [path for path, node in files if search.takes(path, is_file=node.kind == "file")]

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        return self._source.read(self._prefix + path, limit)
