"""The definitions that a walk or a chain is pinned to, as canonical JSON.

They are stored whole, because the commit that they came from may be squashed away.
"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from syncd.base.canonical import canonical
from syncd.core.definitions.constants import REACH_KEYS
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.paths.build import WALKED_PATHS, build_path, expand_steps
from syncd.core.definitions.paths.model import Path
from syncd.core.definitions.scopes import Scope, build_scope
from syncd.storage.records.layout import FORMAT

if TYPE_CHECKING:
    from syncd.core.definitions.chains.model import Chain

# A release leaves a snapshot of an unknown type unread, but passes over an unknown key. So one with
# rules that the first release would not keep has another type, and that release cannot go on.
PATH_SNAPSHOTS = ("path", "path_with_calls", "path_with_rules")
CHAIN_SNAPSHOTS = ("chain", "chain_with_paths", "chain_with_rules")
# Neither a walk nor a chain hands these to an agent.
_UNPINNED_KEYS = ("skill_front_matter", "skill_executables", *REACH_KEYS)


class Snapshot(NamedTuple):
    """A path, with the documents of the path and its directives as they were when it was pinned."""

    path: Path
    document: Document
    directives: dict[str, Document]

    @property
    def is_firing(self) -> bool:
        """Whether the path was generated for a directive with a trigger."""
        return "firing" in self.document

    def find_written_step(self, step: str) -> Document:
        """Return a step as the path's document has it."""
        return next(entry for entry in expand_steps(self.document) if entry["id"] == step)

    def build_scope(self, step: str) -> Scope:
        """Build the scope of the files that a step may change."""
        return build_scope(self.find_written_step(step), self.directives)

    def runs_helper(self, step: str) -> bool:
        """Return whether syncd does this step itself, rather than an agent."""
        return self.is_firing and "run" in self.document["firing"]["steps"][step]["helper"]


def encode_snapshot(name: str, path: Document, directives: Mapping[str, Document]) -> bytes:
    return _encode(_choose_path_type(path, directives), name, path, directives)


def encode_chain_snapshot(name: str, path: Document, directives: Mapping[str, Document]) -> bytes:
    """Encode a chain without the status of its dependencies, which is read from HEAD each time."""
    pinned = dict(directives)
    specification = path.get("specification", "")
    dependencies = directives.get(specification, {}).get("external_dependencies")
    if dependencies:
        timeless = [omit_keys(dependency, "status") for dependency in dependencies]
        pinned[specification] = directives[specification] | {"external_dependencies": timeless}
    return _encode(_choose_chain_type(path), name, path, pinned)


def decode_snapshot(content: bytes) -> Snapshot:
    stored = json.loads(content)
    path = build_path(stored["name"], stored["path"], stored["directives"])
    return Snapshot(path, stored["path"], stored["directives"])


def decode_chain(content: bytes) -> "Chain":
    from syncd.core.definitions.chains.build import build_chain  # A walk does without it.

    stored = json.loads(content)
    return build_chain(stored["name"], stored["path"], stored["directives"])


def _choose_path_type(path: Document, directives: Mapping[str, Document]) -> str:
    if "calls" in path:
        return "path_with_calls"
    for step in expand_steps(path):
        has_scope = "edits" in step or "edits" in directives.get(step["directive"], {})
        if has_scope or step.get("independent_of"):
            return "path_with_rules"
    return "path"


def _choose_chain_type(path: Document) -> str:
    if WALKED_PATHS in path:
        return "chain_with_paths"
    if any(contract.get("independent_of") for contract in path["contracts"]):
        return "chain_with_rules"
    return "chain"


def _encode(kind: str, name: str, path: Document, directives: Mapping[str, Document]) -> bytes:
    pinned = {key: omit_keys(value, *_UNPINNED_KEYS) for key, value in directives.items()}
    return canonical(
        {"format": FORMAT, "type": kind, "name": name, "path": path, "directives": pinned}
    )
