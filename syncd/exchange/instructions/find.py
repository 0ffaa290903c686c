"""Finds a repository's instruction files, and tells the team's own from other people's."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from syncd.base.location import Location
from syncd.core.definitions.instructions.kinds import Kind, find_kind
from syncd.core.definitions.source import OutsideRepository, Source, list_parents, resolve
from syncd.storage.git.status import list_set_attributes

_VENDORED = "it is vendored"
_GENERATED = "it is generated"
_REASONS_BY_FOLDER = {
    r"vendor(?:ed)?|third[-_]?party|(?:node|apm)_modules|bower_components": _VENDORED,
    r"\.?venv|site-packages|__MACOSX": _VENDORED,
    r"dist": _GENERATED,
    r"_*fixtures_*|test[-_]?(?:data|fixtures)|__snapshots__": "it is test data",
    r"skill-snapshot|iteration[-_]?\d+": "it is a snapshot from a past eval",
}
_REASONS_BY_ATTRIBUTE = {"linguist-vendored": _VENDORED, "linguist-generated": _GENERATED}


class Exclusion(NamedTuple):
    """Why a file is not the team's own. `path` is the file, or a folder that holds only such."""

    path: str
    reason: str


class Found(NamedTuple):
    file: str
    kind: Kind
    exclusion: Exclusion | None


def list_paths(work_tree: Source) -> list[str]:
    """List the files that git sees, also by the names that links to folders give them."""
    paths = []
    for path, node in work_tree.files("").items():
        paths.append(path)
        if node.kind == "link":
            paths += _list_behind_link(work_tree, path)
    return sorted(paths)


def find_instructions(location: Location, paths: list[str]) -> list[Found]:
    kinds = {}
    for path in paths:
        kind = find_kind(path)
        if kind:
            kinds[path] = kind
    marked = dict(_read_attributes(location, list(kinds)))
    skills = find_skill_folders(kinds)
    return [
        Found(file, kind, _exclude_by_folder(file, kind, skills) or marked.get(file))
        for file, kind in kinds.items()
    ]


def find_skill_folders(paths: Iterable[str]) -> set[str]:
    return {path.removesuffix("/SKILL.md") for path in paths if path.endswith("/SKILL.md")}


def _list_behind_link(work_tree: Source, link: str) -> list[str]:
    with contextlib.suppress(OutsideRepository):
        target, node = resolve(work_tree, link)
        if node and node.kind == "folder" and target and not link.startswith(target + "/"):
            return [link + path[len(target) :] for path in work_tree.files(target)]
    return []


def _exclude_by_folder(file: str, kind: Kind, skills: set[str]) -> Exclusion | None:
    for folder in list_parents(file):
        name = folder.rpartition("/")[2]
        # A skill, or a group of rules or commands, may have any name.
        if name == kind.client_folder and kind.role != "skill":
            return None
        if folder in skills:
            continue
        if name == "evals" and folder.rpartition("/")[0] in skills:
            return Exclusion(folder, "it is test data")
        for pattern, reason in _REASONS_BY_FOLDER.items():
            if re.fullmatch(pattern, name):
                return Exclusion(folder, reason)
    return None


def _read_attributes(location: Location, files: list[str]) -> Iterator[tuple[str, Exclusion]]:
    """Yield the files that .gitattributes marks as forges understand it."""
    for file, attribute in list_set_attributes(location, files, _REASONS_BY_ATTRIBUTE):
        yield file, Exclusion(file, _REASONS_BY_ATTRIBUTE[attribute])
