"""The files that a suite depends on: its `inputs`, and its cases' `files`."""

import posixpath

from syncd.core.definitions.source import OutsideRepository, Source, resolve, under


def files_named(source: Source, name: str) -> dict[str, str]:
    """The file, or every file in the folder, with its id. Empty if there is none inside the repository."""
    try:
        target, node = resolve(source, name)
        if node is None or node.kind == "file":
            return {_tidy(name): node.id} if node else {}
        found = {}
        for path, inner in sorted(source.files(target).items()):
            linked = resolve(source, path)[1] if inner.kind == "link" else inner
            if linked and linked.kind == "file":
                found[under(_tidy(name), path[len(target) :].lstrip("/"))] = linked.id
        return found
    except OutsideRepository:
        return {}


def find_fixture(source: Source, name: str, cases_file: str | None) -> dict[str, tuple[str, str]]:
    """From each name in the scratch folder to the file in the repository and its id.

    A skill's cases name their files from the skill's folder, or from the folder that the cases are in.
    """
    folder = posixpath.dirname(cases_file or "")
    bases = ["", folder, posixpath.dirname(folder)]
    if (cases_file or "").endswith(".json"):
        bases.reverse()
    for base in dict.fromkeys(bases):
        if found := files_named(source, posixpath.join(base, name)):
            return {
                _inside(posixpath.relpath(path, base or ".")): (path, blob)
                for path, blob in found.items()
            }
    return {}


def _tidy(name: str) -> str:
    return under(name.replace("\\", "/"))


def _inside(name: str) -> str:
    return "/".join(part for part in name.split("/") if part != "..")
