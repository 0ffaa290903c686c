"""Chooses where an item goes, so that each client gets it and as few as possible get it twice."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Literal, NamedTuple

from syncd.core.definitions.instructions.kinds import find_kind
from syncd.core.export.formats import PLACES
from syncd.core.export.formats.place import Place
from syncd.core.export.items import Item
from syncd.core.export.readers import AGENTS_FILE, GEMINI_FILE, OVERRIDE_FILE, Readers
from syncd.core.export.tree import Tree, list_folders_above

SHARED_FILES = (GEMINI_FILE, AGENTS_FILE, OVERRIDE_FILE)

_WITHOUT_RULE_FILES = frozenset({"codex", "gemini", "opencode"})
# These offer every skill to their model, whatever its front matter says.
WITHOUT_MANUAL_SKILLS = frozenset({"gemini", "opencode"})
_OWNERS = ("SKILL.md", ".syncd.yaml")
_WHOLE_FOLDER = re.compile(r"/?((?:[^][*?\\!]|\\.)+)/\*\*(?:/\*)?|/?([^][*?\\!]+/[^][*?\\!]+)/")


class Option(NamedTuple):
    """A file that could hold an item: by itself, in a section, or as a line of an index."""

    form: Literal["file", "section", "index"]
    path: str
    serves: frozenset[str]
    readers: frozenset[str]  # All who would get the text, served or not.
    place: Place | None = None


def list_options(
    item: Item, tree: Tree, readers: Readers, *, fits_codex: bool = True
) -> Iterator[Option]:
    is_manual_skill = item.role == "skill" and item.is_manual
    for place in PLACES["manual skill" if is_manual_skill else item.role]:
        path = place.pattern.format(item.name)
        # A link that leads out of the repository has no readers, but must still be reported.
        kind = find_kind(path)
        found = frozenset(readers.find(path) or (kind.clients if kind else ()))
        serves = found
        if place.is_for_skills and item.role == "command":
            serves &= {"codex"}
        elif place.is_for_skills and item.is_manual:
            serves -= WITHOUT_MANUAL_SKILLS
        yield Option("file", path, serves, found, place)
    if item.role != "rule":
        return

    folder = _find_folder(item, tree)
    if folder is not None:
        for path, found in list_shared_files(folder, tree, readers):
            if fits_codex or "codex" not in found:
                # Cursor and Copilot have a surer way to a scope than a nested file.
                serves = found & {"claude", *_WITHOUT_RULE_FILES} if folder else found
                yield Option("section", path, serves, found)
    for path, found in list_shared_files("", tree, readers):
        if item.applies_to or (not fits_codex and "codex" in found):
            yield Option("index", path, found & _WITHOUT_RULE_FILES, frozenset())


def choose_options(options: list[Option], lacking: set[str], having: set[str]) -> list[Option]:
    """Return the best options that serve all who lack an item, each with whom it is for."""
    useful = [option for option in options if option.serves & lacking]
    shapes = tuple(option._replace(path="", place=None) for option in useful)
    chosen = []
    left = set(lacking)
    for index in _find_best_cover(shapes, frozenset(lacking), frozenset(having)):
        option = useful[index]
        chosen.append(option._replace(serves=option.serves & left))
        left -= option.serves
    return chosen


def list_shared_files(
    folder: str, tree: Tree, readers: Readers
) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield the files of a folder that may take a section, each with its readers."""
    for name in SHARED_FILES:
        # A new override would hide the AGENTS.md beside it.
        if name != OVERRIDE_FILE or tree.has(folder + name):
            yield folder + name, frozenset(readers.find(folder + name))


@cache
def _find_best_cover(
    options: tuple[Option, ...], lacking: frozenset[str], having: frozenset[str]
) -> tuple[int, ...]:
    reachable = {client for option in options for client in option.serves} & lacking

    def covers(indexes: tuple[int, ...]) -> bool:
        return reachable <= {client for index in indexes for client in options[index].serves}

    def count_costs(indexes: tuple[int, ...]) -> tuple[int, ...]:
        chosen = [options[index] for index in indexes]
        repeats = sum(len(option.readers & (lacking | having)) for option in chosen)
        repeats -= len({client for option in chosen for client in option.readers} & lacking)
        pointers = sum(option.form == "index" for option in chosen)
        shared = sum(option.form != "file" for option in chosen)
        return repeats, pointers, shared, len(chosen)

    numbers = range(len(options))
    sets = [found for size in range(len(options) + 1) for found in combinations(numbers, size)]
    return min(filter(covers, sets), key=count_costs)


def _find_folder(item: Item, tree: Tree) -> str | None:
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
    if kind is None or kind.role != "instructions" or is_in_other_hands(path, tree):
        return None
    return folder + "/"


def is_in_other_hands(path: str, tree: Tree) -> bool:
    """Return whether a file belongs to a skill, or to a project with settings of its own."""
    folders = list_folders_above(path)[1:]
    return any(folder + name in tree.nodes for folder in folders for name in _OWNERS)
