"""Copies in a skill that git does not see here, since a link cannot leave the repository."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from syncd.base import files
from syncd.core.definitions.suites.cases.rules import parse_cases
from syncd.exchange.problems import Unconvertible
from syncd.exchange.skills.find import ITERATION, SKIPPED_FOLDERS, Skill, list_iterations
from syncd.exchange.skills.reporter import Reporter
from syncd.exchange.sources import read_bytes, sort_visible
from syncd.repo.file_writer import FileWriter

FilesByName = dict[str, Path]  # a source's files, by their names in the copy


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


def list_skill_files(skill: Skill, reporter: Reporter) -> FilesByName:
    """Return the files to copy.

    Cases with no SKILL.md may lie in any project, so they bring only the files that they name.
    """
    found = _list_folder(skill.folder, skill.folder, reporter) if skill.has_instructions else {}
    cases_name = name_cases_in_copy(skill)
    if not (skill.cases_file and cases_name):
        return found
    found[cases_name] = skill.cases_file
    base = skill.cases_file.parent.parent if "/" in cases_name else skill.cases_file.parent
    for path in _find_case_inputs(skill.cases_file, cases_name, base):
        if path.is_dir():
            inputs = _list_folder(path, base, reporter)
        else:
            inputs = {path.relative_to(base).as_posix(): path}
        found = {name: inputs[name] for name in inputs if ".git" not in name.split("/")} | found
    return found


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


def _list_folder(top: Path, base: Path, reporter: Reporter) -> FilesByName:
    found = {}
    for folder_name, subfolders, names in os.walk(top):
        folder = Path(folder_name)
        # Hidden files are settings, and may hold keys.
        subfolders[:] = [name for name in sort_visible(subfolders) if _is_to_copy(folder / name)]
        # A link to a folder is among the subfolders.
        for name in [*sort_visible(names), *subfolders]:
            file = folder / name
            if file.is_file() and file.resolve().is_relative_to(base):
                found[file.relative_to(base).as_posix()] = file
            elif file.is_symlink():
                reason = "it is a link, and not to a file of the skill"
                reporter.warn(f"{file} was not copied: {reason}")
    return found


def _is_to_copy(folder: Path) -> bool:
    if folder.name in SKIPPED_FOLDERS or ITERATION.fullmatch(folder.name):
        return False
    is_workspace = bool(list_iterations(folder)) and not (folder / "evals.json").is_file()
    return not is_workspace
