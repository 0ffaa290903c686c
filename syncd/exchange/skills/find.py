"""Finds the skills in an import's sources, and the cases and workspaces that belong to each."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.core.formats.text import decode_loosely
from syncd.exchange.skills.notes import Notes, as_map, text_in
from syncd.exchange.sources import Unconvertible, read_bytes, read_json

ITERATION = re.compile(r"iter(?:ation)?[-_ ]?(\d{1,9})(?!\d)(.*)", re.IGNORECASE)
NOT_SOURCES = (".git", ".venv", "venv", "node_modules", "__MACOSX", "__pycache__")
CASES_FILES = ("evals/evals.json", "evals.json", "eval/evals.json", "tests/evals.json")

_NAME_LINE = re.compile(r"\s*---[ \t]*\n(?:(?!---).*\n)*?name:[ \t]*([^#\n]+)")


@dataclass
class Skill:
    name: str
    folder: Path
    has_instructions: bool
    cases_file: Path | None
    workspaces: list[Path] = field(default_factory=list)


def find_skills(sources: Sequence[str], notes: Notes) -> tuple[list[Skill], list[Path]]:
    """The skills, and the workspaces that belong to none of them."""
    if not sources:
        raise UsageError(
            Code.USAGE, "there is no source", "name a skill's folder, or a folder of skills"
        )
    skills: dict[Path, Skill] = {}
    workspaces: dict[Path, None] = {}
    for source in sources:
        if not os.path.exists(source):
            raise UsageError(
                Code.NO_SOURCE,
                f"`{source}` does not exist",
                "name a skill's folder, or a folder of skills",
            )
        top = Path(os.path.realpath(source))
        named = top if top.is_file() and top.suffix.lower() in (".json", ".jsonl", ".csv") else None
        if top.is_file() and not named and top.name != "SKILL.md":
            notes.problem(
                source, "it is neither a SKILL.md nor a file of cases", "name the skill's folder"
            )
            continue
        top = top.parent if top.is_file() else top
        top = top.parent if named and top.name == "evals" else _owner(top)
        for folder in _folders(top, notes):
            if iterations_in(folder):
                workspaces[folder] = None
            is_wanted = folder == top or os.path.isdir(source)
            if is_wanted and (skill := skill_at(folder, named)):
                skills.setdefault(folder, skill)
        if top in skills:
            workspaces |= dict.fromkeys(_beside(skills[top]))
    found = _joined(list(skills.values()))
    return found, [workspace for workspace in workspaces if not _assign(workspace, found)]


def skill_at(folder: Path, cases_file: Path | None = None) -> Skill | None:
    has_instructions = os.path.isfile(folder / "SKILL.md")
    cases_file = cases_file or next(
        (folder / name for name in CASES_FILES if os.path.isfile(folder / name)), None
    )
    if not has_instructions and (cases_file is None or _owner(folder) != folder):
        return None
    stated = None
    # A file that cannot be read is reported when it is linked.
    with contextlib.suppress(Unconvertible):
        if has_instructions and (
            line := _NAME_LINE.match(decode_loosely(read_bytes(str(folder / "SKILL.md"))))
        ):
            stated = line.group(1)
        elif cases_file and not has_instructions:
            stated = text_in(as_map(read_json(str(cases_file))[0]), "skill_name", "skill")
    return Skill(
        slug(stated or "") or slug(folder.name) or "skill", folder, has_instructions, cases_file
    )


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:100].strip("-_")


def iterations_in(folder: Path) -> list[tuple[int, Path]]:
    with contextlib.suppress(OSError):
        named = ((ITERATION.fullmatch(inner.name), inner) for inner in folder.iterdir())
        return sorted(
            (int(match.group(1)), inner) for match, inner in named if match and inner.is_dir()
        )
    return []


def name_of_workspace(folder: Path) -> str:
    return re.sub(r"[-_]?workspace$", "", slug(folder.name))


def _owner(folder: Path) -> Path:
    is_part = folder.name in ("evals", "eval", "tests") and not os.path.isfile(folder / "SKILL.md")
    return folder.parent if is_part and os.path.isfile(folder / "evals.json") else folder


def _folders(top: Path, notes: Notes) -> Iterator[Path]:
    def report(error: OSError) -> None:
        notes.problem(
            error.filename, f"it cannot be read: {error.strerror}", "check its permissions"
        )

    for name, inner, files in os.walk(top, onerror=report):
        folder = Path(name)
        yield folder
        # Workspaces and fixtures hold copies of skills, which are not skills of their own.
        has_copies = (
            "SKILL.md" not in files and folder.name.endswith("workspace") and iterations_in(folder)
        )
        skipped = (
            *NOT_SOURCES,
            "skill-snapshot",
            *(("files", "fixtures") if "evals.json" in files else ()),
        )
        wanted = (
            []
            if has_copies
            else [one for one in inner if one not in skipped and not ITERATION.fullmatch(one)]
        )
        inner[:] = sorted(wanted, key=lambda one: (one.startswith("."), one))


def _beside(skill: Skill) -> list[Path]:
    parent = skill.folder.parent
    names = [f"{skill.folder.name}-workspace", f"{skill.name}-workspace"]
    if iterations_in(parent / "workspace") and [
        file.parent for file in parent.glob("*/SKILL.md")
    ] == [skill.folder]:
        names.append("workspace")
    return [parent / name for name in names if iterations_in(parent / name)]


def _joined(skills: list[Skill]) -> list[Skill]:
    """Cases that are kept apart from their skill go to the one skill of their name."""
    for cases in [one for one in skills if not one.has_instructions]:
        owners = [
            one
            for one in skills
            if one.name == cases.name and one.has_instructions and not one.cases_file
        ]
        if len(owners) == 1:
            owners[0].cases_file = cases.cases_file
            skills.remove(cases)
    return skills


def _assign(workspace: Path, skills: list[Skill]) -> bool:
    name = name_of_workspace(workspace)
    named = [one for one in skills if name in (one.name, slug(one.folder.name))]
    around = [one for one in skills if workspace.is_relative_to(one.folder)]
    beside = [one for one in skills if one.folder.parent == workspace.parent]
    is_anothers = bool(name) and workspace.name.endswith("workspace") and len(skills) > 1
    for owners in (
        [one for one in named if one in beside],
        named,
        around[-1:],
        *[beside, skills] * (not is_anothers),
    ):
        if len(owners) == 1:
            owners[0].workspaces.append(workspace)
            return True
    return False
