"""Copies in a skill that git does not see here, since a link cannot leave the repository."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from syncd.base import files
from syncd.core.definitions.suites.cases.rules import parse_cases
from syncd.exchange.skills.find import ITERATION, NOT_SOURCES, Skill, iterations_in
from syncd.exchange.skills.notes import Notes
from syncd.exchange.sources import Unconvertible, read_bytes
from syncd.repo.file_writer import FileWriter


def cases_name(skill: Skill) -> str | None:
    """Where the cases lie in a copy."""
    file = skill.cases_file
    if file is None:
        return None
    return (
        file.relative_to(skill.folder).as_posix()
        if file.is_relative_to(skill.folder)
        else f"evals/{file.name}"
    )


def own_files(skill: Skill, notes: Notes) -> dict[str, Path]:
    """By their names in a copy. Cases with no SKILL.md may lie in any project, so they bring only what they name."""
    found = dict(_files(skill.folder, skill.folder, notes)) if skill.has_instructions else {}
    if skill.cases_file and (name := cases_name(skill)):
        found[name] = skill.cases_file
        base = skill.cases_file.parent.parent if "/" in name else skill.cases_file.parent
        named = [file.name for file in base.glob("LICENSE*")]
        with contextlib.suppress(Unconvertible):
            named += [
                one.name
                for one in parse_cases(name, read_bytes(str(skill.cases_file)), False)[0].references
            ]
        for path in (
            Path(os.path.normpath(top / one))
            for one in named
            for top in (base, skill.cases_file.parent)
        ):
            if (
                os.path.exists(path)
                and path.is_relative_to(base)
                and path.resolve().is_relative_to(base)
            ):
                inner = (
                    dict(_files(path, base, notes))
                    if path.is_dir()
                    else {path.relative_to(base).as_posix(): path}
                )
                found = {
                    name: file for name, file in inner.items() if ".git" not in name.split("/")
                } | found
    return found


def copy_in(own: dict[str, Path], home: str, workspace: FileWriter, notes: Notes) -> list[str]:
    """Returns the files that are there already and differ. If any does, none is added: that would mix two versions."""
    contents = {}
    for name, file in own.items():
        try:
            contents[name] = read_bytes(str(file))
        except Unconvertible as error:
            notes.problem(file, f"it was not copied: {error.message}", error.hint)
    places = {name: os.path.normpath(f"{home}/{name}").replace(os.sep, "/") for name in contents}
    there = {name: files.read(files.inside(workspace.top, place)) for name, place in places.items()}
    if kept := [
        places[name]
        for name, held in there.items()
        if held is not None and not _same(held, contents[name])
    ]:
        return kept
    for name, held in there.items():
        if held is None:
            mode = 0o777 if os.access(own[name], os.X_OK) else 0o666
            if files.create(files.inside(workspace.top, places[name]), contents[name], mode):
                workspace.written.append(places[name])
    return []


def _same(one: bytes, other: bytes) -> bool:
    """Git may have changed the line ends in this clone."""
    return one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")


def _files(top: Path, base: Path, notes: Notes) -> Iterator[tuple[str, Path]]:
    for name, inner, names in os.walk(top):
        folder = Path(name)
        # Hidden files are settings, and may hold keys.
        wanted = [
            one for one in sorted(inner) if not one.startswith(".") and one not in NOT_SOURCES
        ]
        inner[:] = [
            one
            for one in wanted
            if not ITERATION.fullmatch(one) and not _is_workspace(folder / one)
        ]
        for file in (folder / one for one in [*sorted(names), *inner] if not one.startswith(".")):
            if file.is_file() and file.resolve().is_relative_to(base):
                yield file.relative_to(base).as_posix(), file
            elif file.is_symlink():
                notes.warn(f"{file} was not copied: it is a link, and not to a file of the skill")


def _is_workspace(folder: Path) -> bool:
    return bool(iterations_in(folder)) and not (folder / "evals.json").is_file()
