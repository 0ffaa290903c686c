"""Makes one skill of identical copies, which teams keep so that each client finds its own."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from syncd.base.canonical import digest
from syncd.core.definitions.litter import is_litter
from syncd.exchange.problems import Unconvertible
from syncd.exchange.skills.copy import list_own_files
from syncd.exchange.skills.find import Skill, read_skill
from syncd.exchange.sources import read_bytes


class Duplicate(NamedTuple):
    skill: Skill
    original: Skill


def merge_duplicates(
    skills: Sequence[Skill], linked_folders: Collection[Path], top: Path
) -> tuple[list[Skill], list[Duplicate]]:
    """Return the skills to import, and the copies of them. One that is linked already stays."""
    namesakes = defaultdict(list)
    for skill in skills:
        namesakes[skill.name].append(skill)
    given = {skill.folder for skill in skills}
    # A skill from outside that is here already is no duplicate, but the origin of that copy.
    inside = {skill.name for skill in skills if skill.folder.is_relative_to(top)}
    others = [read_skill(folder) for folder in linked_folders if folder not in given]
    for linked in others:
        if linked and linked.name in inside:
            namesakes[linked.name].append(linked)

    duplicates = []
    for group in namesakes.values():
        if len(group) > 1:
            duplicates += _find_duplicates(group, linked_folders)
    for duplicate, original in duplicates:
        original.workspaces += duplicate.workspaces
    originals = {duplicate.folder: original for duplicate, original in duplicates}
    chosen = [originals.get(skill.folder, skill) for skill in skills]
    # Files of cases that have no SKILL.md may share a folder.
    return list({(skill.folder, skill.name): skill for skill in chosen}.values()), duplicates


def _find_duplicates(group: list[Skill], linked_folders: Collection[Path]) -> list[Duplicate]:
    def rank(skill: Skill) -> tuple[bool, bool]:
        return skill.folder not in linked_folders, skill.cases_file is None

    duplicates = []
    first_by_content: dict[frozenset[tuple[str, str]], Skill] = {}
    for skill in sorted(group, key=rank):
        if not skill.has_instructions:
            continue
        first = first_by_content.setdefault(_hash_files(skill), skill)
        is_free = first is not skill and skill.folder not in linked_folders
        if is_free and not _have_other_cases(skill, first):
            first.cases_file = first.cases_file or skill.cases_file
            duplicates.append(Duplicate(skill, first))
    return duplicates


def _have_other_cases(skill: Skill, original: Skill) -> bool:
    if skill.cases_file is None or original.cases_file is None:
        return False
    return _hash(skill.cases_file) != _hash(original.cases_file)


def _hash_files(skill: Skill) -> frozenset[tuple[str, str]]:
    """Hash what an agent is given. An installer may have left the cases out of a copy."""
    return frozenset(
        (name, _hash(file))
        for name, file in list_own_files(skill).items()
        if file != skill.cases_file and not name.startswith("evals/") and not is_litter(name)
    )


def _hash(file: Path) -> str:
    try:
        return digest(read_bytes(file).replace(b"\r\n", b"\n"))
    except Unconvertible:
        return str(file)  # It is like no other.
