"""Turns directives into the files from which a client loads them, as `syncd export` would."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from syncd.base import files
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.documents import Document
from syncd.core.definitions.source import READ_LIMIT, Node, Search, Source, list_parents
from syncd.core.export.drift import put_section
from syncd.core.export.items import Item, list_items
from syncd.core.export.outputs import Output
from syncd.core.export.plan import make_plan
from syncd.core.export.tree import AuthoredFiles
from syncd.evals.written_files import make_parents

Outputs = dict[str, Output]  # By their paths in the scratch repository.


class Exportable(NamedTuple):
    """What a revision has to install, by the names that syncd knows it by."""

    directives: dict[str, Item]
    paths: dict[str, Item]


def list_exportable(catalog: Catalog, source: Source, tested: Mapping[str, Document]) -> Exportable:
    """List what an export would write, and the `tested` directives even if it would not."""
    found = Exportable({}, {})
    path_files = {entry.file for entry in catalog.names["path"].values()}
    for item in list_items(catalog, AuthoredFiles(source)):
        sort = found.paths if item.file in path_files else found.directives
        # No client has it yet, wherever it lies in the user's repository.
        sort[item.definition] = item._replace(holders=())
    for name, directive in tested.items():
        if name not in found.directives:
            # A plain step would reach an agent through its walk. Here it is always loaded.
            text = directive.get("instructions") or directive["description"]
            file = catalog.names["directive"][name].file
            found.directives[name] = Item("rule", name, name, "", text, file)
    return found


def plan_files(items: list[Item], source: Source, client: str) -> Outputs:
    """Return the files that give these items to a client, in a repository that has no others."""
    own_files = {file for item in items for file in (item.file, *item.skill_files.values())}
    tree = AuthoredFiles(_SomeFiles(source, own_files))
    outputs = make_plan(items, tree, [client]).outputs
    # A client that cannot load a rule by its pattern is told where to read it.
    sections = b"".join(output.content for output in outputs.values() if output.form == "section")
    for item in items:
        is_named = os.fsencode(item.file) in sections
        if item.role == "rule" and is_named and item.text.strip().encode() not in sections:
            outputs.setdefault(item.file, Output("copy", item.text.encode(), item.file))
    return outputs


def write_files(folder: str, outputs: Mapping[str, Output]) -> None:
    for name, output in outputs.items():
        file = make_parents(folder, name)
        if output.form == "copy" and output.skill is None and os.path.exists(file):
            continue  # The case gives its own version of one of the repository's files.
        content = output.content
        if output.form == "section":  # The case may have an AGENTS.md of its own.
            content = put_section(files.read(file) or b"", output) or b""
        with open(file, "wb") as stream:
            stream.write(content)
        os.chmod(file, 0o755 if output.is_executable else 0o644)


def is_offered_skill(item: Item) -> bool:
    """Return whether it is a skill that a model may choose by itself."""
    return item.role == "skill" and not item.is_manual


class _SomeFiles(Source):
    """A source without the rest of its files, whose links and settings would steer an export."""

    def __init__(self, source: Source, paths: Iterable[str]) -> None:
        self._read: Callable[[str, int], bytes] = source.read
        nodes = {path: source.node(path) for path in paths}
        self._nodes = {path: node for path, node in nodes.items() if node and node.kind == "file"}
        self._folders: Collection[str] = {
            folder for path in self._nodes for folder in ("", *list_parents(path))
        }

    def node(self, path: str) -> Node | None:
        return Node("folder", "") if path in self._folders else self._nodes.get(path)

    def files(self, folder: str) -> dict[str, Node]:
        prefix = folder + "/" if folder else ""
        return {path: node for path, node in self._nodes.items() if path.startswith(prefix)}

    def find(self, search: Search) -> list[str]:
        return [path for path in sorted(self._nodes) if search.takes(path, is_file=True)]

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        return self._read(path, limit)
