"""Gives each skill a directive and a suite that link to its files."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from syncd.base.replies.imports import Imported
from syncd.base.wording import numbered
from syncd.core.definitions.attachments import find_attachment, read_attachment
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.source import Source, under
from syncd.core.definitions.suites.cases.rules import parse_cases
from syncd.core.formats.problems import Unreadable
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft
from syncd.exchange.skills.copy import cases_name, copy_in, own_files
from syncd.exchange.skills.find import Skill, skill_at
from syncd.exchange.skills.notes import Notes
from syncd.exchange.sources import Unconvertible
from syncd.repo.file_writer import FileWriter

COUNTED = ("skills", "suites", "cases", "iterations", "mended_gradings", "comments")


class Linked(NamedTuple):
    suite: str
    cases: Sequence[Document]
    workspaces: Sequence[Path]


class Linker:
    def __init__(
        self,
        destination: Destination,
        workspace: FileWriter,
        look: Callable[[], Source],
        notes: Notes,
    ) -> None:
        """`look` gives the work tree as it is at that moment."""
        self._destination = destination
        self._workspace = workspace
        self._look = look
        self._notes = notes
        self._top = Path(workspace.top)
        self._links = {
            (reference.kind, under(reference.name)): entry
            for entry in reversed(destination.existing.values())
            for reference in entry.references
            if reference.kind in ("skill", "cases")
        }
        self._names: set[str] = set()
        self._homes: set[str] = set()
        self._drafts: list[tuple[Draft, bytes]] = []
        self._unchanged: list[str] = []
        self._kept: list[str] = []

    def link(self, skills: Sequence[Skill]) -> list[Linked]:
        before = self._look()
        seen = [self._in_place(skill, before) for skill in skills]
        self._homes |= {place[0] for place in seen if place}
        places = [place or self._copy(skill) for skill, place in zip(skills, seen, strict=True)]
        source = self._look()
        return [
            self._link(skill, *place, source)
            for skill, place in zip(skills, places, strict=True)
            if place
        ]

    def deliver(self) -> Imported:
        result = self._destination.deliver(self._drafts, COUNTED, self._notes.problems)
        result["unchanged"], result["kept"] = (
            sorted(set(self._unchanged)),
            sorted([*result["kept"], *self._kept]),
        )
        return result

    def _in_place(self, skill: Skill, source: Source) -> tuple[str, str | None] | None:
        """Its folder and its cases, if git sees them here."""
        needed = [skill.folder / "SKILL.md"] * skill.has_instructions + (
            [skill.cases_file] if skill.cases_file else []
        )
        if not all(
            file.is_relative_to(self._top) and source.node(self._relative(file)) for file in needed
        ):
            return None
        return self._relative(skill.folder), self._relative(
            skill.cases_file
        ) if skill.cases_file else None

    def _relative(self, path: Path) -> str:
        return path.relative_to(self._top).as_posix()

    def _copy(self, skill: Skill) -> tuple[str, str | None] | None:
        home = next(home for home in self._possible_homes(skill) if home not in self._homes)
        self._homes.add(home)
        cases = cases_name(skill)
        if self._destination.is_ignored(
            under(home, "SKILL.md" if skill.has_instructions else cases or "")
        ):
            hint = "take it out of .gitignore, or move the skill into this repository yourself"
            self._notes.problem(
                skill.folder, f"it would be copied to {home}, which git ignores", hint
            )
            return None
        own, written = own_files(skill, self._notes), len(self._workspace.written)
        if (
            skill.cases_file
            and not skill.cases_file.is_relative_to(skill.folder)
            and (apart := self._cases_apart(home))
        ):
            own, cases = (
                {name: file for name, file in own.items() if file.is_relative_to(skill.folder)},
                apart,
            )
        self._kept += copy_in(own, home, self._workspace, self._notes)
        if self._workspace.written[written:]:
            self._notes.warn(
                f"{skill.folder} is not part of this repository, so its files were copied to {home}"
            )
        return home, under(home, cases) if cases else None

    def _cases_apart(self, home: str) -> str | None:
        """The cases of the skill there, named from its folder, if this repository keeps them outside that."""
        directive = self._links.get(("skill", home))
        for (kind, file), suite in self._links.items():
            is_its = directive and any(
                one[:2] == ("directive", directive.name) for one in suite.references
            )
            if kind == "cases" and is_its:
                name = posixpath.relpath(file, home)
                return name if name.startswith("../") else None
        return None

    def _possible_homes(self, skill: Skill) -> Iterator[str]:
        """A skill of the same name that is here already is taken to be this one."""
        for kind, path in sorted(
            self._links, key=lambda link: (link[0] != "skill", len(link[1]), link[1])
        ):
            for home in [path] if kind == "skill" else [under(path, ".."), under(path, "../..")]:
                if not home.startswith(("..", "/")) and self._holds(home, skill):
                    yield home
        for name in numbered(skill.name, "{}-{}"):
            folder = self._top / "skills" / name
            # An earlier import may have left all but a file that it could not read.
            if (
                not os.path.lexists(folder)
                or self._holds(f"skills/{name}", skill)
                or (folder.is_dir() and not skill_at(folder))
            ):
                yield f"skills/{name}"

    def _holds(self, home: str, skill: Skill) -> bool:
        there = skill_at(self._top / home)
        if there is None or there.name == skill.name:
            return there is not None
        # A skill that states no name has that of its folder, which a clash may have numbered.
        return there.name == there.folder.name and bool(
            re.fullmatch(rf"{skill.name}-\d+", there.name)
        )

    def _link(self, skill: Skill, home: str, cases_file: str | None, source: Source) -> Linked:
        directive, suite = (
            self._links.get(("skill", home)),
            self._links.get(("cases", cases_file or "")),
        )
        self._unchanged += [entry.file for entry in (directive, suite) if entry]
        tested = directive.name if directive else None
        name = self._free_name(skill, {"directive": tested, "suite": suite.name if suite else None})
        if not tested and skill.has_instructions and self._is_sound(skill, home, source):
            tested = (
                name
                if self._add(
                    Draft("directive", name, "", {"skill": home}, Counter(skills=1)), skill
                )
                else None
            )
        cases = self._cases(skill, cases_file, source) if cases_file else []
        if cases and not suite:
            document = ({"directives": [tested]} if tested else {}) | {"cases_file": cases_file}
            self._add(
                Draft("suite", name, "", document, Counter(suites=1, cases=len(cases))), skill
            )
            if not skill.has_instructions:
                self._notes.warn(
                    f"{skill.cases_file} has no SKILL.md; list what it tests in the suite's `directives`"
                )
        return Linked(suite.name if suite else name, cases, skill.workspaces)

    def _free_name(self, skill: Skill, linked: dict[str, str | None]) -> str:
        wanted = [
            kind
            for kind, name in linked.items()
            if not name and (kind == "suite" or skill.has_instructions)
        ]
        first = linked["directive"] or linked["suite"] or skill.name
        for name in numbered(first, "{}-{}"):
            if name not in self._names and not any(
                (kind, name) in self._destination.existing for kind in wanted
            ):
                break
        if name != first and wanted:
            self._notes.warn(f"the name {first} is taken, so {skill.folder} is {name}")
        self._names.add(name)
        return name

    def _is_sound(self, skill: Skill, home: str, source: Source) -> bool:
        try:
            read_attachment(source, find_attachment(source, Reference("skill", home, ())))
        except Unreadable as error:
            self._notes.problem(
                skill.folder / "SKILL.md", error.problem.message, error.problem.hint
            )
            self._take_back(under(home, "SKILL.md"))
            return False
        return True

    def _cases(self, skill: Skill, file: str, source: Source) -> list[Document]:
        """Empty unless all can be read: the suite links to the whole file, and would not pass `check`."""
        try:
            summary, cases = parse_cases(
                file, source.read(find_attachment(source, Reference("cases", file, ())).file), False
            )
            errors = [problem for problem in summary.problems if problem.severity == "error"]
        except Unreadable as error:
            cases, errors = [], [error.problem]
        for problem in errors:
            line = f"line {problem.place[0]}" if problem.place else None
            self._notes.problem(skill.cases_file or file, problem.message, problem.hint, line)
        if errors:
            self._take_back(file)
        return [] if errors else cases

    def _take_back(self, file: str) -> None:
        """A faulty copy would stand in the way of the mended file."""
        if file in self._workspace.written:
            self._workspace.written.remove(file)
            (self._top / file).unlink()

    def _add(self, draft: Draft, skill: Skill) -> bool:
        try:
            content = draft.render()
            if wanted := self._destination.place([draft]).get(draft.key):
                raise Unconvertible(
                    f"{wanted} is ignored, taken or behind a link", "make way for that file"
                )
        except Unconvertible as error:
            self._notes.problem(
                skill.folder, f"its {draft.kind} was not written: {error.message}", error.hint
            )
            return False
        self._drafts.append((draft, content))
        return True
