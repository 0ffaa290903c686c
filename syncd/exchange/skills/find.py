"""Finds the skills in an import's sources, and the cases and workspaces that belong to each."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from syncd.core.formats.front_matter import read_front_matter
from syncd.core.formats.text import decode_loosely
from syncd.exchange.account import TOOL_FOLDERS
from syncd.exchange.drafts import transliterate
from syncd.exchange.problems import Unconvertible, explain_os_error
from syncd.exchange.skills.fields import slugify
from syncd.exchange.skills.reporter import Reporter
from syncd.exchange.skills.separate_cases import (
    CASES_SUFFIXES,
    holds_sound_cases,
    holds_trigger_cases,
    list_owner_names,
    may_hold_cases,
    read_stated_skill,
)
from syncd.exchange.sources import read_bytes, require_paths

ITERATION = re.compile(r"iter(?:ation)?[-_ ]?(\d{1,9})(?!\d)(.*)", re.IGNORECASE)
SKIPPED_FOLDERS = (".git", *TOOL_FOLDERS)

_CASES_FILES = ("evals/evals.json", "evals.json", "eval/evals.json", "tests/evals.json")
_CASES_FOLDERS = ("evals", "eval", "tests")


@dataclass
class Skill:
    """A folder with a SKILL.md, or with cases, or with both."""

    name: str
    folder: Path
    has_instructions: bool
    cases_file: Path | None
    source: Path  # the folder that the user named, which its links may not leave
    workspaces: list[Path] = field(default_factory=list)  # the folders of its past iterations
    trigger_file: Path | None = None  # its trigger cases, if they are apart from `cases_file`


class FoundSkills(NamedTuple):
    skills: list[Skill]
    stray_workspaces: list[Path]  # those that belong to none of the skills


class IterationFolder(NamedTuple):
    number: int
    path: Path


class _Search(NamedTuple):
    """Where to look, for one source."""

    top: Path
    cases_file: Path | None = None  # if the user named one
    includes_subfolders: bool = False


class _Contents(NamedTuple):
    """What lies in the sources, before anything is given to a skill."""

    skills: list[Skill]
    workspaces: list[Path]
    loose_cases: list[Path]  # the files that may hold cases, by their names


def find_skills(paths: Sequence[str], reporter: Reporter) -> FoundSkills:
    require_paths(paths, "name a skill's folder, or a folder of skills")
    skills, workspaces, loose_cases = _search_sources(paths, reporter)
    skills = _attach_separate_cases(skills)
    _attach_loose_cases(skills, loose_cases)
    if skills:
        _attach_trigger_files(skills, loose_cases)
    else:
        skills = [_stand_alone(file) for file in filter(holds_trigger_cases, loose_cases)]
    strays = []
    for workspace in dict.fromkeys(workspaces):
        owner = _find_workspace_owner(workspace, skills)
        if owner:
            owner.workspaces.append(workspace)
        else:
            strays.append(workspace)
    return FoundSkills(skills, strays)


def read_skill(folder: Path, cases_file: Path | None = None) -> Skill | None:
    """Return the skill in a folder, if there is one."""
    has_instructions = os.path.isfile(folder / "SKILL.md")
    if cases_file is None:
        cases_file = next(filter(os.path.isfile, (folder / name for name in _CASES_FILES)), None)
    if has_instructions:
        stated_name = _read_name_from_instructions(folder / "SKILL.md")
    elif cases_file and not _is_cases_folder(folder):
        stated_name = read_stated_skill(cases_file)
    else:
        return None
    names = (stated_name, folder.name, transliterate(stated_name), transliterate(folder.name))
    name = next(filter(None, map(slugify, names)), "skill")
    return Skill(name, folder, has_instructions, cases_file, source=folder)


def list_iterations(workspace: Path) -> list[IterationFolder]:
    iterations = []
    try:
        for path in workspace.iterdir():
            match = ITERATION.fullmatch(path.name)
            if match and path.is_dir():
                iterations.append(IterationFolder(int(match[1]), path))
    except OSError:
        return []
    return sorted(iterations)


def _search_sources(paths: Sequence[str], reporter: Reporter) -> _Contents:
    skills_by_folder: dict[Path, Skill] = {}
    workspaces = []
    loose_cases: list[Path] = []
    for path in paths:
        search = _plan_search(path)
        if search is None:
            message = "it is neither a SKILL.md nor a file of cases"
            reporter.add_problem(path, message, "name the skill's folder")
            continue
        for folder, files in _walk_folders(search.top, reporter):
            if list_iterations(folder):
                workspaces.append(folder)
            is_wanted = folder == search.top or search.includes_subfolders
            skill = read_skill(folder, search.cases_file) if is_wanted else None
            if search.includes_subfolders:
                loose_cases += filter(may_hold_cases, (folder / name for name in sorted(files)))
            if skill:
                skill.source = search.top
                skills_by_folder.setdefault(folder, skill)
        if search.top in skills_by_folder:
            workspaces += _find_workspaces_beside(skills_by_folder[search.top])
    return _Contents(list(skills_by_folder.values()), workspaces, loose_cases)


def _read_name_from_instructions(file: Path) -> str:
    try:
        return read_front_matter(decode_loosely(read_bytes(file))).get_text("name")
    except Unconvertible:
        return ""  # It is reported when it is linked.


def _plan_search(source: str) -> _Search | None:
    """Return where to look for a source's skills, or None for a file that is no part of one."""
    path = Path(os.path.realpath(source))
    if os.path.basename(source) == "SKILL.md" and path.name != "SKILL.md":
        return _Search(Path(os.path.realpath(os.path.dirname(source))))
    if not path.is_file():
        return _Search(_find_skill_folder(path), includes_subfolders=path.is_dir())
    folder = path.parent
    if path.name == "SKILL.md":
        return _Search(folder)
    if path.suffix.lower() not in CASES_SUFFIXES:
        return None
    top = folder.parent if folder.name == "evals" else _find_skill_folder(folder)
    return _Search(top, cases_file=path)


def _find_skill_folder(folder: Path) -> Path:
    return folder.parent if _is_cases_folder(folder) else folder


def _is_cases_folder(folder: Path) -> bool:
    """Return whether a folder holds the cases of the skill above it, and is no skill itself."""
    return (
        folder.name in _CASES_FOLDERS
        and not os.path.isfile(folder / "SKILL.md")
        and os.path.isfile(folder / "evals.json")
    )


def _walk_folders(top: Path, reporter: Reporter) -> Iterator[tuple[Path, list[str]]]:
    def report(error: OSError) -> None:
        reporter.add_error(error.filename, explain_os_error(error))

    for folder_name, subfolders, files in os.walk(top, onerror=report):
        folder = Path(folder_name)
        yield folder, files
        subfolders[:] = _choose_subfolders(folder, subfolders, files)


def _choose_subfolders(folder: Path, subfolders: list[str], files: list[str]) -> list[str]:
    """Return the subfolders to search, the hidden ones last."""
    # Workspaces and fixtures hold copies of skills, which are not skills of their own.
    if "SKILL.md" not in files and folder.name.endswith("workspace") and list_iterations(folder):
        return []
    skipped = {*SKIPPED_FOLDERS, "skill-snapshot"}
    if "evals.json" in files:
        skipped |= {"files", "fixtures"}
    names = [name for name in subfolders if name not in skipped and not ITERATION.fullmatch(name)]
    return sorted(names, key=lambda name: (name.startswith("."), name))


def _find_workspaces_beside(skill: Skill) -> list[Path]:
    parent = skill.folder.parent
    names = [f"{skill.folder.name}-workspace", f"{skill.name}-workspace"]
    if list_iterations(parent / "workspace"):
        skill_folders = [file.parent for file in parent.glob("*/SKILL.md")]
        if skill_folders == [skill.folder]:
            names.append("workspace")
    return [parent / name for name in names if list_iterations(parent / name)]


def _attach_separate_cases(skills: list[Skill]) -> list[Skill]:
    """Give cases that are kept apart from their skill to the one skill of their name."""
    remaining = list(skills)
    for cases_only in skills:
        if cases_only.has_instructions:
            continue
        owners = [
            skill
            for skill in skills
            if skill.name == cases_only.name and skill.has_instructions and not skill.cases_file
        ]
        if len(owners) == 1:
            owners[0].cases_file = cases_only.cases_file
            remaining.remove(cases_only)
    return remaining


def _attach_loose_cases(skills: list[Skill], files: list[Path]) -> None:
    """Give each skill that has no cases the first sound file that lies in it, or has its name."""
    by_folder = {skill.folder: skill for skill in skills}
    taken = {skill.cases_file for skill in skills}
    without_cases = [skill for skill in skills if not skill.cases_file]
    for file in files:
        if file in taken or not without_cases or not file.is_file():
            continue
        owners = [skill for skill in _list_owners(file, by_folder) if not skill.cases_file]
        if owners and holds_sound_cases(file):
            owners[0].cases_file = file
            without_cases.remove(owners[0])


def _attach_trigger_files(skills: list[Skill], files: list[Path]) -> None:
    """Give each skill its first file of trigger cases, as its cases if it has no others."""
    by_folder = {skill.folder: skill for skill in skills}
    taken = {skill.cases_file for skill in skills}
    for file in files:
        if file in taken or not file.is_file():
            continue
        owners = [skill for skill in _list_owners(file, by_folder) if not skill.trigger_file]
        if not owners or not holds_trigger_cases(file):
            continue
        if owners[0].cases_file:
            owners[0].trigger_file = file
        else:
            owners[0].cases_file = file


def _list_owners(file: Path, skills_by_folder: dict[Path, Skill]) -> list[Skill]:
    """List the skill that a file of cases lies in, or else those whose name it has."""
    around = skills_by_folder.get(file.parent) or skills_by_folder.get(file.parent.parent)
    if around:
        return [around]
    names = list_owner_names(file)
    return [skill for skill in skills_by_folder.values() if skill.name in names]


def _stand_alone(file: Path) -> Skill:
    """Take a file of cases for a skill whose SKILL.md is not here."""
    name = slugify(read_stated_skill(file)) or slugify(file.stem) or "skill"
    return Skill(name, file.parent, has_instructions=False, cases_file=file, source=file.parent)


def _find_workspace_owner(workspace: Path, skills: list[Skill]) -> Skill | None:
    name = re.sub(r"[-_]?workspace$", "", slugify(workspace.name))
    named = [skill for skill in skills if name in (skill.name, slugify(skill.folder.name))]
    around = [skill for skill in skills if workspace.is_relative_to(skill.folder)]
    beside = [skill for skill in skills if skill.folder.parent == workspace.parent]

    # From the surest sign to the weakest. The first that points to one skill decides.
    candidates = [[skill for skill in named if skill in beside], named, around[-1:]]
    names_another_skill = bool(name) and workspace.name.endswith("workspace") and len(skills) > 1
    if not names_another_skill:
        candidates += [beside, skills]
    return next((owners[0] for owners in candidates if len(owners) == 1), None)
