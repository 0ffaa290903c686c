"""The definitions that a walk is pinned to, as canonical JSON. The commit that they came from may be squashed away."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.canonical import canonical
from syncd.core.definitions.chains.build import build_chain
from syncd.core.definitions.chains.model import Chain
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import Document, Path
from syncd.storage.records.layout import FORMAT


class Snapshot(NamedTuple):
    path: Path
    document: Document
    directives: dict[str, Document]


def encode_snapshot(name: str, path: Document, directives: Mapping[str, Document]) -> bytes:
    return canonical(
        {"format": FORMAT, "type": "path", "name": name, "path": path, "directives": directives}
    )


def encode_chain_snapshot(name: str, path: Document, directives: Mapping[str, Document]) -> bytes:
    """Whether a dependency is available is asked of HEAD each time, so it is not pinned."""
    pinned = dict(directives)
    if dependencies := directives.get(path.get("specification", ""), {}).get(
        "external_dependencies"
    ):
        rest = [
            {key: value for key, value in one.items() if key != "status"} for one in dependencies
        ]
        pinned[path["specification"]] = directives[path["specification"]] | {
            "external_dependencies": rest
        }
    return canonical(
        {"format": FORMAT, "type": "chain", "name": name, "path": path, "directives": pinned}
    )


def decode_chain(content: bytes) -> Chain:
    stored = json.loads(content)
    return build_chain(stored["name"], stored["path"], stored["directives"])


def decode_snapshot(content: bytes) -> Snapshot:
    stored = json.loads(content)
    return Snapshot(
        build_path(stored["name"], stored["path"], stored["directives"]),
        stored["path"],
        stored["directives"],
    )
