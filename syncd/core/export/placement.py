"""Chooses where an item goes, so that each client gets it and as few as possible get it twice."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Literal, NamedTuple

from syncd.core.definitions.instructions.kinds import find_kind
from syncd.core.export.formats import FORMATS
from syncd.core.export.formats.file_format import Format
from syncd.core.export.items import Item
from syncd.core.export.readers import AGENTS_FILE, GEMINI_FILE, OVERRIDE_FILE, Readers
from syncd.core.export.tree import AuthoredFiles, list_folders_above

SHARED_FILES = (GEMINI_FILE, AGENTS_FILE, OVERRIDE_FILE)

_WITHOUT_RULE_FILES = frozenset({"codex", "gemini", "opencode"})
# These offer every skill to their model, whatever its front matter says.
WITHOUT_MANUAL_SKILLS = frozenset({"gemini", "opencode"})
_OWNERS = ("SKILL.md", ".syncd.yaml")
# As in `src/api/**`, `src/api/**/*` and `/src/api/`.
_WHOLE_FOLDER = re.compile(r"/?((?:[^][*?\\!]|\\.)+)/\*\*(?:/\*)?|/?([^][*?\\!]+/[^][*?\\!]+)/")


class Placement(NamedTuple):
    """A file that could hold an item: by itself, in a section, or as a line of an index."""

    form: Literal["file", "section", "index"]
    path: str
    serves: frozenset[str]
    readers: frozenset[str]  # All who would get the text, served or not.
    file_format: Format | None = None


class _Cost(NamedTuple):
    """What speaks against some placements. What harms the model comes before what is untidy."""

    repeats: int  # Times that a client gets the text again.
    pointers: int  # Lines of an index, which the model may not follow.
    shared_files: int
    files: int


def list_placements(
    item: Item, tree: AuthoredFiles, readers: Readers, *, fits_codex: bool = True
) -> list[Placement]:
    """List every place that could hold an item. `fits_codex` is false if it is too long there."""
    placements = list(_list_own_files(item, readers))
    if item.role == "rule":
        placements += _list_shared_places(item, tree, readers, fits_codex=fits_codex)
    return placements


def choose_placements(
    placements: list[Placement], lacking: set[str], having: set[str]
) -> list[Placement]:
    """Return the best placements that serve all who lack an item, each with whom it is for."""
    useful = [placement for placement in placements if placement.serves & lacking]
    # Without their paths, most items have the same choice, so it is worked out once.
    shapes = tuple(placement._replace(path="", file_format=None) for placement in useful)
    chosen = []
    left = set(lacking)
    for index in _find_best_cover(shapes, frozenset(lacking), frozenset(having)):
        placement = useful[index]
        chosen.append(placement._replace(serves=placement.serves & left))
        left -= placement.serves
    return chosen


def list_shared_files(
    folder: str, tree: AuthoredFiles, readers: Readers
) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield the files of a folder that may take a section, each with its readers."""
    for name in SHARED_FILES:
        # A new override would hide the AGENTS.md beside it.
        if name != OVERRIDE_FILE or tree.has(folder + name):
            yield folder + name, frozenset(readers.find(folder + name))


def _list_own_files(item: Item, readers: Readers) -> Iterator[Placement]:
    is_manual_skill = item.role == "skill" and item.is_manual
    for file_format in FORMATS["manual skill" if is_manual_skill else item.role]:
        path = file_format.pattern.format(item.name)
        # A link that leads out of the repository has no readers, but must still be reported.
        kind = find_kind(path)
        found = frozenset(readers.find(path) or (kind.clients if kind else ()))
        serves = found
        if file_format.is_for_skills and item.role == "command":
            serves &= {"codex"}
        elif file_format.is_for_skills and item.is_manual:
            serves -= WITHOUT_MANUAL_SKILLS
        yield Placement("file", path, serves, found, file_format)


def _list_shared_places(
    item: Item, tree: AuthoredFiles, readers: Readers, *, fits_codex: bool
) -> Iterator[Placement]:
    """Yield the sections that could hold a rule, and the indexes that could point to it."""
    folder = _find_folder(item, tree)
    if folder is not None:
        for path, found in list_shared_files(folder, tree, readers):
            if fits_codex or "codex" not in found:
                # Cursor and Copilot have a surer way to a scope than a nested file.
                serves = found & {"claude", *_WITHOUT_RULE_FILES} if folder else found
                yield Placement("section", path, serves, found)
    for path, found in list_shared_files("", tree, readers):
        if item.applies_to or (not fits_codex and "codex" in found):
            yield Placement("index", path, found & _WITHOUT_RULE_FILES, frozenset())


@cache
def _find_best_cover(
    placements: tuple[Placement, ...], lacking: frozenset[str], having: frozenset[str]
) -> tuple[int, ...]:
    reachable = {client for placement in placements for client in placement.serves} & lacking

    def covers(indexes: tuple[int, ...]) -> bool:
        return reachable <= {client for index in indexes for client in placements[index].serves}

    def count_costs(indexes: tuple[int, ...]) -> _Cost:
        chosen = [placements[index] for index in indexes]
        repeats = sum(len(placement.readers & (lacking | having)) for placement in chosen)
        repeats -= len({client for placement in chosen for client in placement.readers} & lacking)
        pointers = sum(placement.form == "index" for placement in chosen)
        shared = sum(placement.form != "file" for placement in chosen)
        return _Cost(repeats, pointers, shared, len(chosen))

    numbers = range(len(placements))
    sets = [found for size in range(len(placements) + 1) for found in combinations(numbers, size)]
    return min(filter(covers, sets), key=count_costs)


def _find_folder(item: Item, tree: AuthoredFiles) -> str | None:
    """Return the prefix of the one folder that is a rule's scope, if a file there would do."""
    if not item.applies_to:
        return ""
    match = _WHOLE_FOLDER.fullmatch(item.applies_to[0])
    if match is None or len(item.applies_to) > 1:
        return None
    folder = re.sub(r"\\(.)", r"\1", match[1] or match[2])
    if tree.resolve(folder) != folder or not tree.has_folder(folder):
        return None
    # Among a client's rules or in a skill, the file would be taken for one of theirs.
    path = f"{folder}/{AGENTS_FILE}"
    kind = find_kind(path)
    if kind is None or kind.role != "instructions" or is_in_skill_or_subproject(path, tree):
        return None
    return folder + "/"


def is_in_skill_or_subproject(path: str, tree: AuthoredFiles) -> bool:
    """Return whether a file belongs to a skill, or to a project with settings of its own."""
    folders = list_folders_above(path)[1:]
    return any(folder + name in tree.nodes for folder in folders for name in _OWNERS)
