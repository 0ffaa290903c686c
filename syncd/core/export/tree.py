"""A revision's files as people wrote them, with nothing that an export added."""

from collections.abc import Iterator
from functools import cached_property

from syncd.core.definitions.instructions.generated import is_generated, strip_generated
from syncd.core.definitions.instructions.kinds import find_kind
from syncd.core.definitions.source import OutsideRepository, Source, list_parents, resolve
from syncd.core.formats.text import decode_loosely

_TEXT_SUFFIXES = (".md", ".mdc", ".toml")


class AuthoredFiles:
    """The files without what was generated. So a plan is the same before and after an export."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.nodes = source.files("")
        self._real_paths: dict[str, str | None] = {}
        self._texts: dict[str, str | None] = {}

    def resolve(self, path: str) -> str | None:
        """Return where a path leads, whether or not a file is there. None if out of bounds."""
        if path not in self._real_paths:
            self._real_paths[path] = self._resolve(path)
        return self._real_paths[path]

    def read(self, path: str) -> str | None:
        """Return what people wrote in a file. None if there is no file, or it is generated."""
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def has(self, path: str) -> bool:
        """Return whether a person put a file or a link there."""
        node = self.nodes.get(path)
        # A picture that a rule links to need not be read, or fetched.
        if node and (node.kind == "link" or not path.endswith(_TEXT_SUFFIXES)):
            return True
        return self.read(path) is not None

    def has_folder(self, folder: str) -> bool:
        node = self.source.node(folder)
        if node is None or node.kind != "folder":
            return False
        return any(map(self.has, self.source.files(folder)))

    def list_names(self, real: str) -> list[str]:
        """Return a real path, and each path that leads to it through a link."""
        names = [real]
        for link, target in self._links.items():
            if real == target or real.startswith(target + "/"):
                names.append(link + real.removeprefix(target))
        return names

    def list_instruction_files(self) -> Iterator[str]:
        """Yield each path that a client would know for a file of instructions."""
        for real, node in sorted(self.nodes.items()):
            if node.kind == "file" and real.endswith(_TEXT_SUFFIXES):
                yield from filter(find_kind, self.list_names(real))

    @cached_property
    def _links(self) -> dict[str, str]:
        links = [path for path, node in sorted(self.nodes.items()) if node.kind == "link"]
        targets = {link: self.resolve(link) for link in links}
        return {link: target for link, target in targets.items() if target}

    def _resolve(self, path: str) -> str | None:
        try:
            real, _ = resolve(self.source, path)
        except OutsideRepository:
            return None
        return None if ".git" in real.split("/") else real

    def _read(self, path: str) -> str | None:
        real = self.resolve(path)
        if real is None or real not in self.nodes or self.nodes[real].kind != "file":
            return None
        text = decode_loosely(self.source.read(real))
        return None if is_generated(text) else strip_generated(text)


def list_folders_above(path: str) -> list[str]:
    """Return the prefix of each folder that holds a path, from the top: "", "a/", "a/b/"."""
    return ["", *(folder + "/" for folder in list_parents(path))]
