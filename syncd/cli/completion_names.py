"""Lists the names in a work tree, for Tab.

It passes over what is broken. It opens neither git nor an index, but for cases, calls, libraries
and `include`.
"""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import closing
from typing import Any

from syncd.base.errors import SyncdError
from syncd.base.location import Location, locate
from syncd.core.definitions.agents import CLIENT_NAMES
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.layout import FOLDERS, Layout
from syncd.core.definitions.source import join_path
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml

_KINDS_INSIDE_PATHS = {"step", "chain", "contract"}
_CALL = object()  # Stands for the steps inside a call, which only the index has.
_LARGEST_FILE = 256 * 1024  # Someone is waiting at a prompt.
# A shell puts a name on the command line unquoted, and anyone may have written the repository.
_SAFE_NAME = re.compile(r"\w[\w./-]*", re.ASCII)


def list_names(folder: str, kinds: Collection[str]) -> list[str]:
    """List the names of `kinds`: those of definitions, `step`, `chain`, `contract` or `subject`."""
    try:
        location = locate(folder, os.environ)
    except SyncdError:
        return []
    top = location.top
    config = _read_map(os.path.join(top, CONFIG_FILE))
    layout = _build_layout(config)
    names: list[Any] = []
    if "directive" in kinds and config.get("include"):
        names += _list_included(location)
    if "subject" in kinds:
        names += CLIENT_NAMES
        sections = [config.get("models"), config.get("agents")]
        names += [name for section in sections if isinstance(section, dict) for name in section]
    if "library" in kinds and isinstance(config.get("libraries"), dict):
        names += config["libraries"]
    for kind in FOLDERS.keys() & kinds:
        names += [name for name, _ in _find_definitions(top, layout, kind)]
    if _KINDS_INSIDE_PATHS.intersection(kinds):
        for path, file in _find_definitions(top, layout, "path"):
            names += [name for kind, name in _read_parts(path, file) if kind in kinds]
    if config.get("libraries") or _CALL in names:
        names += _list_indexed(location, kinds)
    return sorted({name for name in names if isinstance(name, str) and _SAFE_NAME.fullmatch(name)})


def list_cases(folder: str, history: str) -> list[str]:
    """List SUITE/CASE for each case of a suite. Only the index has those of a `cases_file`."""
    from syncd.operations import registry
    from syncd.operations.dispatch import Dispatcher

    name = "suite:" + history.partition("+")[0]
    try:
        with closing(Dispatcher(locate(folder, os.environ))) as dispatcher:
            shown = dispatcher.run(registry.show, name=name, worktree=True)
    except SyncdError:
        return []
    ids = [case["id"] for case in shown["definition"]["cases"]]
    return [f"{history}/{case}" for case in ids if _SAFE_NAME.fullmatch(case)]


def _list_included(location: Location) -> list[str]:
    """List HEAD's included directives. Only the index has their names without reading them all."""
    from syncd.operations import registry
    from syncd.operations.dispatch import Dispatcher

    with closing(Dispatcher(location)) as dispatcher:
        try:
            directives = dispatcher.run(registry.list, kind="directive")
        except SyncdError:
            return []
    return [row["name"] for row in directives if not row["file"].endswith((".yaml", ".yml"))]


def _list_indexed(location: Location, kinds: Collection[str]) -> list[str]:
    """List HEAD's steps, which include those inside calls, and its libraries' definitions."""
    from syncd.repo.checkout import Checkout

    try:
        with closing(Checkout(location)) as checkout:
            definitions = checkout.definitions()
            names = definitions.list_step_ids() if "step" in kinds else []
            for kind in FOLDERS.keys() & kinds:
                names += [name for name in definitions.names(kind) if "." in name]
            return names
    except SyncdError:
        return []


def _build_layout(config: dict[str, Any]) -> Layout:
    root = config.get("root")
    if not isinstance(root, str) or ".." in root.split("/"):
        root = "."
    ignore = [pattern for pattern in _get_list(config, "ignore") if isinstance(pattern, str)]
    try:
        return Layout({"root": join_path(root), "ignore": ignore})
    except ValueError:
        return Layout({"root": join_path(root)})


def _find_definitions(top: str, layout: Layout, kind: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the file of each definition of one kind."""
    for folder, _, files in os.walk(os.path.join(top, join_path(layout.root, FOLDERS[kind]))):
        from_top = os.path.relpath(folder, top).replace(os.sep, "/")
        for file in files:
            slot = layout.slot(f"{from_top}/{file}")
            if slot and slot.kind == kind:
                yield slot.name, os.path.join(folder, file)


def _read_parts(path: str, file: str) -> Iterator[tuple[str, Any]]:
    """Yield the kind and the name of each step or contract in a path's file, and of its chain."""
    document = _read_map(file)
    for step in _get_list(document, "steps"):
        if isinstance(step, dict) and "path" in step:
            yield "step", _CALL
        elif isinstance(step, dict):
            yield "step", step.get("id", step.get("directive"))
        else:
            yield "step", step
    for contract in _get_list(document, "contracts"):
        if isinstance(contract, dict) and "id" in contract:
            yield "chain", path
            yield "contract", f"{path}/{contract['id']}"


def _get_list(document: dict[str, Any], key: str) -> list[Any]:
    value = document.get(key)
    return value if isinstance(value, list) else []


def _read_map(file: str) -> dict[str, Any]:
    try:
        if not os.path.isfile(file) or os.path.getsize(file) > _LARGEST_FILE:
            return {}
        with open(file, "rb") as stream:
            document = read_yaml(decode(stream.read()))[0]
    except (OSError, Unreadable):
        return {}
    return document if isinstance(document, dict) else {}
