"""Finds the folder that each skill has in the repository, and copies in one that has none."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from syncd.base.wording import counted, numbered, some
from syncd.core.check.entry import Entry
from syncd.core.definitions.source import Source, join_path
from syncd.exchange.destination import Destination
from syncd.exchange.skills.copy import copy_files, list_skill_files, may_follow, name_cases_in_copy
from syncd.exchange.skills.dead_links import find_dead_links
from syncd.exchange.skills.find import Skill, read_skill
from syncd.exchange.skills.reporter import Reporter

_TEXTS_WITH_PATHS = (".md", ".mdc", ".mdx", ".txt", ".sh", ".py", ".js", ".ts")
_DEAD_LINK = "this path is dead in the skill's copy; put that file in the skill, and mend the path"


class Home(NamedTuple):
    """Where a skill lies, from the repository's top."""

    skill: Skill
    folder: str
    cases_file: str | None


class _CopiedFile(NamedTuple):
    skill: Skill
    original: Path
    copy: str


def index_links(destination: Destination, kind: str) -> dict[str, Entry]:
    """Return the existing definition that links to each path. `kind` is `skill` or `cases`."""
    return {
        join_path(reference.name): entry
        for entry in reversed(destination.existing.values())
        for reference in entry.references
        if reference.kind == kind
    }


class HomeFinder:
    def __init__(self, destination: Destination, reporter: Reporter) -> None:
        self.kept_files: list[str] = []  # those of earlier copies that differ from their source
        self._destination = destination
        self._reporter = reporter
        self._top = Path(destination.writer.top)
        self._directives_by_folder = index_links(destination, "skill")
        self._suites_by_file = index_links(destination, "cases")
        self._taken_folders: set[str] = set()
        self._copied_folders: list[str] = []
        self._copied_files: list[_CopiedFile] = []

    def find_or_copy(self, skills: Sequence[Skill], work_tree: Source) -> list[Home]:
        """Return the skills' homes. One that can have none is reported, and left out."""
        found = [self._find_in_place(skill, work_tree) for skill in skills]
        self._taken_folders |= {home.folder for home in found if home}
        homes = [home or self._copy_skill(skill) for skill, home in zip(skills, found, strict=True)]
        self._report_copies()
        return [home for home in homes if home]

    def _report_copies(self) -> None:
        if self._copied_folders:
            skills = counted(len(self._copied_folders), "skill")
            folders = some(self._copied_folders, 3)
            self._reporter.warn(
                f"{skills} from outside this repository, or ignored in it, copied to {folders}"
            )
        # Only now are all the copies there, which may refer to each other.
        for skill, original, copy in self._copied_files:
            for path in find_dead_links(original, self._top / copy, skill.source, self._top):
                self._reporter.add_unread(original, _DEAD_LINK, path)

    def _find_in_place(self, skill: Skill, work_tree: Source) -> Home | None:
        """Return a skill's home, if git sees its files where they are."""
        if skill.has_instructions and not self._is_seen(skill.folder / "SKILL.md", work_tree):
            return None
        if skill.cases_file and not self._is_seen(skill.cases_file, work_tree):
            return None
        cases_file = self._make_relative(skill.cases_file) if skill.cases_file else None
        return Home(skill, self._make_relative(skill.folder), cases_file)

    def _is_seen(self, file: Path, work_tree: Source) -> bool:
        return file.is_relative_to(self._top) and bool(work_tree.node(self._make_relative(file)))

    def _make_relative(self, path: Path) -> str:
        return path.relative_to(self._top).as_posix()

    def _copy_skill(self, skill: Skill) -> Home | None:
        if skill.has_instructions and not may_follow(skill.folder / "SKILL.md", skill.source):
            target = os.path.realpath(skill.folder / "SKILL.md")
            message = f"its SKILL.md is a link to {target}, which is hidden or outside the source"
            hint = "name a folder that holds both, or put the file in the link's place"
            self._reporter.add_problem(skill.folder, message, hint)
            return None
        folder = self._choose_folder(skill)
        cases_name = name_cases_in_copy(skill)
        main_file = "SKILL.md" if skill.has_instructions else cases_name
        if self._destination.is_ignored(join_path(folder, main_file or "")):
            message = f"it would be copied to {folder}, which git ignores"
            hint = "take it out of .gitignore, or move the skill into this repository yourself"
            self._reporter.add_problem(skill.folder, message, hint)
            return None

        files = list_skill_files(skill)
        has_cases_outside = skill.cases_file and not skill.cases_file.is_relative_to(skill.folder)
        linked_cases = self._find_cases_outside(folder) if has_cases_outside else None
        if linked_cases:
            cases_name = linked_cases
            files = {name: path for name, path in files.items() if skill.folder in path.parents}

        outcome = copy_files(files, folder, self._destination.writer, self._reporter)
        self.kept_files += outcome.differing
        if outcome.differing:
            self._reporter.add_unread(skill.folder, "another version of it is here already")
        else:
            self._copied_files += [
                _CopiedFile(skill, file, join_path(folder, name))
                for name, file in files.items()
                if name.endswith(_TEXTS_WITH_PATHS)
            ]
        if outcome.written:
            self._copied_folders.append(folder)
        return Home(skill, folder, join_path(folder, cases_name) if cases_name else None)

    def _find_cases_outside(self, folder: str) -> str | None:
        """Return the cases of the skill in `folder`, named from it, if they lie outside it."""
        directive = self._directives_by_folder.get(folder)
        if directive is None:
            return None
        for file, suite in self._suites_by_file.items():
            tested = [link.name for link in suite.references if link.kind == "directive"]
            if directive.name in tested:
                name = posixpath.relpath(file, folder)
                return name if name.startswith("../") else None
        return None

    def _choose_folder(self, skill: Skill) -> str:
        folders = self._suggest_folders(skill)
        folder = next(folder for folder in folders if folder not in self._taken_folders)
        self._taken_folders.add(folder)
        return folder

    def _suggest_folders(self, skill: Skill) -> Iterator[str]:
        # A skill of the same name that is here already is taken to be this one.
        for folder in self._list_linked_folders():
            if not folder.startswith(("..", "/")) and self._holds_skill(folder, skill):
                yield folder
        for name in numbered(skill.name, "{}-{}"):
            folder = f"skills/{name}"
            if self._is_vacant(folder) or self._holds_skill(folder, skill):
                yield folder

    def _list_linked_folders(self) -> list[str]:
        """Return the folders of linked skills, and then those around linked cases."""
        folders = sorted(self._directives_by_folder, key=_shortest_first)
        for file in sorted(self._suites_by_file, key=_shortest_first):
            folders += [join_path(file, ".."), join_path(file, "../..")]
        return folders

    def _is_vacant(self, folder: str) -> bool:
        path = self._top / folder
        # An earlier import may have left all but a file that it could not read.
        return not os.path.lexists(path) or (path.is_dir() and read_skill(path) is None)

    def _holds_skill(self, folder: str, skill: Skill) -> bool:
        existing = read_skill(self._top / folder)
        if existing is None:
            return False
        if existing.name == skill.name:
            return True
        # A skill that states no name has that of its folder, which a clash may have numbered.
        is_numbered = bool(re.fullmatch(rf"{skill.name}-\d+", existing.name))
        return is_numbered and existing.name == existing.folder.name


def _shortest_first(path: str) -> tuple[int, str]:
    return len(path), path
