"""Copies in a skill that git does not see here, since a link cannot leave the repository."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from syncd.base import files
from syncd.core.definitions.instructions.kinds import KINDS
from syncd.core.definitions.suites.cases.rules import parse_cases
from syncd.exchange.problems import Unconvertible
from syncd.exchange.skills.find import ITERATION, SKIPPED_FOLDERS, Skill, list_iterations
from syncd.exchange.skills.reporter import Reporter
from syncd.exchange.sources import read_bytes, sort_visible
from syncd.repo.file_writer import FileWriter

FilesByName = dict[str, Path]  # a source's files, by their names in the copy

_CLIENT_FOLDERS = frozenset(kind.client_folder for kind in KINDS if "/" in kind.pattern)


class CopyOutcome(NamedTuple):
    written: list[str]
    differing: list[str]  # the files that are there already, with other content


class _FileToWrite(NamedTuple):
    content: bytes
    mode: int


def name_cases_in_copy(skill: Skill) -> str | None:
    file = skill.cases_file
    if file is None:
        return None
    if file.is_relative_to(skill.folder):
        return file.relative_to(skill.folder).as_posix()
    return f"evals/{file.name}"


def list_skill_files(skill: Skill) -> FilesByName:
    """Return the files to copy.

    Cases with no SKILL.md may lie in any project, so they bring only the files that they name.
    """
    own_files = list_own_files(skill) if skill.has_instructions else {}
    cases_name = name_cases_in_copy(skill)
    if not (skill.cases_file and cases_name):
        return own_files
    return list_case_inputs(skill) | own_files | {cases_name: skill.cases_file}


def list_own_files(skill: Skill) -> FilesByName:
    return dict(_walk_folder(skill.folder, skill.folder, skill.source))


def list_case_inputs(skill: Skill) -> FilesByName:
    """Return the files that a skill's cases name, and the licence."""
    cases_name = name_cases_in_copy(skill)
    if not (skill.cases_file and cases_name):
        return {}
    found: FilesByName = {}
    base = skill.cases_file.parent.parent if "/" in cases_name else skill.cases_file.parent
    for path in _find_case_inputs(skill.cases_file, cases_name, base):
        if path.is_dir():
            found |= _walk_folder(path, base, base)
        else:
            found[path.relative_to(base).as_posix()] = path
    return {name: file for name, file in found.items() if ".git" not in name.split("/")}


def may_follow(path: Path, source: Path) -> bool:
    """Return whether a path's links stay in the source, and lead to nothing that may hold keys."""
    target = Path(os.path.realpath(path))
    if not target.is_relative_to(source):
        return False
    if target == path:
        return True
    hidden = [part for part in target.relative_to(source).parts if part.startswith(".")]
    return _CLIENT_FOLDERS.issuperset(hidden)


def copy_files(
    sources: FilesByName, folder: str, writer: FileWriter, reporter: Reporter
) -> CopyOutcome:
    """Copy files into `folder`. If any there differs, none is added: two versions would mix."""
    missing = {}
    differing = []
    for name, source in sources.items():
        try:
            content = read_bytes(source)
        except Unconvertible as error:
            reporter.add_error(source, error.with_prefix("it was not copied: "))
            continue
        target = os.path.normpath(f"{folder}/{name}").replace(os.sep, "/")
        existing = files.read(files.resolve_inside(writer.top, target))
        if existing is None:
            mode = 0o777 if os.access(source, os.X_OK) else 0o666
            missing[target] = _FileToWrite(content, mode)
        elif not _is_same_content(existing, content):
            differing.append(target)
    if differing:
        return CopyOutcome(written=[], differing=differing)

    written = []
    for target, (content, mode) in missing.items():
        if files.create(files.resolve_inside(writer.top, target), content, mode):
            written.append(target)
    writer.written += written
    return CopyOutcome(written, differing=[])


def _is_same_content(first: bytes, second: bytes) -> bool:
    # git may have changed the line ends in this clone.
    return first.replace(b"\r\n", b"\n") == second.replace(b"\r\n", b"\n")


def _find_case_inputs(cases_file: Path, cases_name: str, base: Path) -> Iterator[Path]:
    """Yield the licences, and the files and folders that the cases name, if they are in `base`."""
    names = [file.name for file in base.glob("LICENSE*")]
    names += _list_named_files(cases_file, cases_name)
    for name in names:
        for folder in (base, cases_file.parent):
            path = Path(os.path.normpath(folder / name))
            is_inside = os.path.exists(path) and path.is_relative_to(base)
            if is_inside and path.resolve().is_relative_to(base):
                yield path


def _list_named_files(cases_file: Path, cases_name: str) -> list[str]:
    try:
        content = read_bytes(cases_file)
    except Unconvertible:
        return []  # It is reported when it is copied.
    summary, _ = parse_cases(cases_name, content, is_path=False)
    return [reference.name for reference in summary.references]


def _walk_folder(
    folder: Path, base: Path, source: Path, entered: tuple[str, ...] = ()
) -> Iterator[tuple[str, Path]]:
    """Yield the files in a folder by their names from `base`, following links within `source`."""
    real_folder = os.path.realpath(folder)
    # A link to a folder on the way here, or around one, would lead in a circle.
    if any(Path(earlier).is_relative_to(real_folder) for earlier in entered):
        return
    try:
        names = sort_visible(os.listdir(folder))  # Hidden files are settings, and may hold keys.
    except OSError:
        return  # It was reported by the search for skills.
    for name in names:
        path = folder / name
        if not may_follow(path, source):
            continue
        if os.path.isfile(path):
            yield path.relative_to(base).as_posix(), path
        elif os.path.isdir(path) and _is_to_copy(path):
            yield from _walk_folder(path, base, source, (*entered, real_folder))


def _is_to_copy(folder: Path) -> bool:
    if folder.name in SKIPPED_FOLDERS or ITERATION.fullmatch(folder.name):
        return False
    is_workspace = bool(list_iterations(folder)) and not (folder / "evals.json").is_file()
    return not is_workspace
