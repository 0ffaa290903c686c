"""The files that a suite depends on: its `inputs`, and its cases' `files`."""

import posixpath

from syncd.core.definitions.litter import is_litter
from syncd.core.definitions.source import (
    OutsideRepository,
    Source,
    find_file_id,
    join_path,
    resolve,
)

FixtureFile = tuple[str, str]  # A file's path from the top of the repository, and its id.


def find_input_files(source: Source, name: str) -> dict[str, str]:
    """Return the id of the named file, or of every file in the named folder, by its path.

    A folder's litter is left out. Empty if there is none, or if any leads out of the repository.
    """
    try:
        return _find_file_ids(source, name)
    except OutsideRepository:
        return {}


def find_fixture(
    source: Source, name: str, cases_file: str | None, top: str = ""
) -> dict[str, FixtureFile]:
    """Return the files that one of a case's `files` stands for, by their names in a run's folder.

    A skill's cases name their files from the skill's folder, or from the one that they are in.
    `top` is the folder of the library that the case comes from.
    """
    cases_file = cases_file or ""
    folder = posixpath.dirname(cases_file)
    bases = [base for base in (top, folder, posixpath.dirname(folder)) if base.startswith(top)]
    if cases_file.endswith(".json"):
        bases.reverse()
    for base in dict.fromkeys(bases):
        ids = find_input_files(source, posixpath.join(base, name))
        if ids:
            return {_name_copy(path, base): (path, ids[path]) for path in ids}
    return {}


def _find_file_ids(source: Source, name: str) -> dict[str, str]:
    real_path, node = resolve(source, name)
    if node is None:
        return {}
    named_path = join_path(name.replace("\\", "/"))
    if node.kind == "file":
        return {named_path: node.id}
    ids = {}
    for path, child in sorted(source.files(real_path).items()):
        inner_name = path[len(real_path) :].lstrip("/")
        if is_litter(inner_name):
            continue
        file_id = find_file_id(source, path, child)
        if file_id is not None:
            ids[join_path(named_path, inner_name)] = file_id
    return ids


def _name_copy(path: str, base: str) -> str:
    """Name a file from `base`, without the `..` that would lead out of the run's folder."""
    parts = posixpath.relpath(path, base or ".").split("/")
    return "/".join(part for part in parts if part != "..")
