"""The names in a work tree, for completion. It opens neither git nor an index, and passes over what is broken."""

import os
import re
from collections.abc import Collection, Iterator
from typing import Any

from syncd.base.errors import SyncdError
from syncd.base.location import locate
from syncd.core.definitions.layout import CONFIG_FILE, FOLDERS, Layout
from syncd.core.definitions.source import under
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml

_INSIDE_PATHS = {"step", "chain", "contract"}
_LARGEST_FILE = 256 * 1024  # Someone is waiting at a prompt.
# A shell puts these on the command line unquoted, and anyone may have written the repository.
_SAFE = re.compile(r"\w[\w./-]*", re.ASCII)


def names_in(folder: str, kinds: Collection[str]) -> list[str]:
    """A kind is one of a definition's, or `step`, `chain` or `contract`."""
    try:
        top = locate(folder, os.environ).top
    except SyncdError:
        return []
    layout = _layout(_read(os.path.join(top, CONFIG_FILE)))
    found = [
        name for kind in kinds if kind in FOLDERS for name, _ in _definitions(top, layout, kind)
    ]
    if _INSIDE_PATHS.intersection(kinds):
        for path, file in _definitions(top, layout, "path"):
            found += [name for kind, name in _inside(path, _read(file)) if kind in kinds]
    return sorted({name for name in found if isinstance(name, str) and _SAFE.fullmatch(name)})


def _layout(config: dict[str, Any]) -> Layout:
    root = config.get("root")
    settings = {
        "root": under(root) if isinstance(root, str) and ".." not in root.split("/") else "."
    }
    try:
        return Layout(
            settings
            | {"ignore": [one for one in _listed(config, "ignore") if isinstance(one, str)]}
        )
    except ValueError:
        return Layout(settings)


def _definitions(top: str, layout: Layout, kind: str) -> Iterator[tuple[str, str]]:
    for folder, _, files in os.walk(os.path.join(top, under(layout.root, FOLDERS[kind]))):
        inside = os.path.relpath(folder, top).replace(os.sep, "/")
        for file in files:
            if (slot := layout.slot(f"{inside}/{file}")) and slot.kind == kind:
                yield slot.name, os.path.join(folder, file)


def _inside(path: str, document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for step in _listed(document, "steps"):
        yield "step", step.get("id", step.get("directive")) if isinstance(step, dict) else step
    for contract in _listed(document, "contracts"):
        if isinstance(contract, dict) and "id" in contract:
            yield from (("chain", path), ("contract", f"{path}/{contract['id']}"))


def _listed(document: dict[str, Any], key: str) -> list[Any]:
    value = document.get(key)
    return value if isinstance(value, list) else []


def _read(file: str) -> dict[str, Any]:
    try:
        if not os.path.isfile(file) or os.path.getsize(file) > _LARGEST_FILE:
            return {}
        with open(file, "rb") as stream:
            document = read_yaml(decode(stream.read()))[0]
    except (OSError, Unreadable):
        return {}
    return document if isinstance(document, dict) else {}
