"""Gives each skill a directive and a suite that link to its files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from syncd.base.wording import counted, numbered
from syncd.core.check.entry import Entry
from syncd.core.definitions.attachments import find_attachment, read_attachment
from syncd.core.definitions.documents import Document
from syncd.core.definitions.instructions.kinds import read_instruction_file
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.source import Source, join_path
from syncd.core.definitions.suites.cases.read import list_unread_fields
from syncd.core.definitions.suites.cases.rules import parse_cases
from syncd.core.definitions.suites.trigger_cases import count_trigger_cases
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode_loosely
from syncd.exchange.account import FOR_THE_CLIENT
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft, Key, RenderedDraft
from syncd.exchange.problems import Unconvertible
from syncd.exchange.skills.copy import list_case_inputs
from syncd.exchange.skills.find import Skill
from syncd.exchange.skills.homes import Home, index_links
from syncd.exchange.skills.reporter import Reporter


class LinkedSkill(NamedTuple):
    directive: str | None
    suite: str
    cases: Sequence[Document]
    workspaces: Sequence[Path]


class Linker:
    """Drafts the definitions that skills lack, and notes those that they have."""

    def __init__(self, destination: Destination, work_tree: Source, reporter: Reporter) -> None:
        self.rendered: list[RenderedDraft] = []
        self.unchanged_files: set[str] = set()
        self.manual_skills: list[str] = []
        self._destination = destination
        self._work_tree = work_tree
        self._reporter = reporter
        self._directives_by_folder = index_links(destination, "skill")
        self._suites_by_file = index_links(destination, "cases")
        self._taken_names: set[str] = set()

    def link(self, home: Home) -> LinkedSkill:
        directive = self._directives_by_folder.get(home.folder)
        suite = self._suites_by_file.get(home.cases_file or "")
        self.unchanged_files |= {entry.file for entry in (directive, suite) if entry}
        name = self._choose_name(home.skill, directive, suite)

        directive_name = directive.name if directive else self._add_directive(name, home)
        if directive_name:
            self._account_for_skill(directive_name, home)
        elif home.skill.has_instructions:
            self._reporter.add_unread(home.skill.folder, "its SKILL.md was not imported")
        cases = self._read_cases(home)
        if cases and not suite:
            self._add_suite(name, home, directive_name, cases)
        self._link_trigger_file(name, home, directive_name)
        return LinkedSkill(
            directive_name, suite.name if suite else name, cases, home.skill.workspaces
        )

    def _link_trigger_file(self, name: str, home: Home, directive: str | None) -> None:
        """Give trigger cases a suite of their own, since only they need an agent."""
        skill = home.skill
        top = Path(self._destination.writer.top)
        if skill.trigger_file is None:
            return
        if skill.trigger_file.is_relative_to(skill.folder):
            file = join_path(home.folder, skill.trigger_file.relative_to(skill.folder).as_posix())
        elif skill.trigger_file.is_relative_to(top):
            file = skill.trigger_file.relative_to(top).as_posix()
        else:
            return  # It was not copied, and is named as unread.
        if not self._work_tree.node(file):
            return
        triggers = replace(skill, name=f"{name}-triggers", cases_file=skill.trigger_file)
        home = Home(triggers, home.folder, file)
        cases = self._read_cases(home)
        if file in self._suites_by_file:
            self.unchanged_files.add(self._suites_by_file[file].file)
        elif cases:
            suite = self._choose_name(replace(triggers, has_instructions=False), None, None)
            self._add_suite(suite, home, directive, cases)

    def _account_for_skill(self, name: str, home: Home) -> None:
        try:
            attachment = find_attachment(self._work_tree, Reference("skill", home.folder, ()))
            text = decode_loosely(self._work_tree.read(attachment.file))
            instructions = read_instruction_file(join_path(home.folder, "SKILL.md"), text)
        except Unreadable:
            return  # It was linked before, and `check` reports it.
        folder = home.skill.folder
        self._reporter.mark_read(folder / file for file in ["SKILL.md", *attachment.others])
        for field in instructions.unread:
            self._reporter.add_unread(folder / "SKILL.md", FOR_THE_CLIENT, field)
        if instructions.manual_only:
            self.manual_skills.append(name)

    def _account_for_cases(self, skill: Skill, file: Path, content: bytes) -> None:
        self._reporter.mark_read([file, *list_case_inputs(skill).values()])
        for unread in list_unread_fields(file.name, content):
            self._reporter.add_unread(file, unread.reason, unread.field)

    def _choose_name(self, skill: Skill, directive: Entry | None, suite: Entry | None) -> str:
        """Return a name that is free for each kind of definition that the skill lacks."""
        missing_kinds = []
        if skill.has_instructions and not directive:
            missing_kinds.append("directive")
        if not suite:
            missing_kinds.append("suite")
        wanted = (directive or suite or skill).name
        for name in numbered(wanted, "{}-{}"):
            exists = any(Key(kind, name) in self._destination.existing for kind in missing_kinds)
            if not exists and name not in self._taken_names:
                break
        if name != wanted and missing_kinds:
            self._reporter.warn(f"the name {wanted} is taken, so {skill.folder} is {name}")
        self._taken_names.add(name)
        return name

    def _add_directive(self, name: str, home: Home) -> str | None:
        """Draft a directive for a sound SKILL.md, and return its name if that worked."""
        if not home.skill.has_instructions:
            return None
        try:
            attachment = find_attachment(self._work_tree, Reference("skill", home.folder, ()))
            read_attachment(self._work_tree, attachment)
        except Unreadable as error:
            file = home.skill.folder / "SKILL.md"
            self._reporter.add_problem(file, error.problem.message, error.problem.hint)
            self._remove_copy(join_path(home.folder, "SKILL.md"))
            return None
        draft = Draft("directive", name, {"skill": home.folder}, counts=Counter(skills=1))
        return name if self._add_draft(draft, home.skill) else None

    def _add_suite(
        self, name: str, home: Home, directive: str | None, cases: list[Document]
    ) -> None:
        document: Document = {"cases_file": home.cases_file}
        if directive:
            document["directives"] = [directive]
        draft = Draft("suite", name, document, counts=Counter(suites=1, cases=len(cases)))
        self._add_draft(draft, home.skill)
        trigger_cases = count_trigger_cases({"cases": cases})
        if trigger_cases:
            self._reporter.warn(
                f"to test its {counted(trigger_cases, 'trigger case')}, "
                f"give the suite {name} `subject: {{agent: NAME}}`"
            )
        if not home.skill.has_instructions:
            self._reporter.warn(
                f"{home.skill.cases_file} has no SKILL.md; "
                "list what it tests in the suite's `directives`"
            )

    def _read_cases(self, home: Home) -> list[Document]:
        """Return all the cases or none. A suite links to the whole file, and must pass `check`."""
        file = home.cases_file
        if file is None:
            return []
        try:
            attachment = find_attachment(self._work_tree, Reference("cases", file, ()))
            content = self._work_tree.read(attachment.file)
            self._account_for_cases(home.skill, home.skill.cases_file or Path(file), content)
            summary, cases = parse_cases(file, content, is_path=False)
            errors = [problem for problem in summary.problems if problem.severity == "error"]
            if not errors:
                return cases
        except Unreadable as error:
            errors = [error.problem]
        source_file = home.skill.cases_file or file
        for problem in errors:
            line = f"line {problem.place[0]}" if problem.place else None
            self._reporter.add_problem(source_file, problem.message, problem.hint, line)
        self._remove_copy(file)
        return []

    def _remove_copy(self, file: str) -> None:
        """Remove a faulty file if this import copied it. It would stand in a mended one's way."""
        writer = self._destination.writer
        if file in writer.written:
            writer.written.remove(file)
            Path(writer.top, file).unlink()

    def _add_draft(self, draft: Draft, skill: Skill) -> bool:
        try:
            content = draft.render()
            self._destination.require_files([draft])
        except Unconvertible as error:
            prefix = f"its {draft.kind} was not written: "
            self._reporter.add_error(skill.folder, error.with_prefix(prefix))
            return False
        self.rendered.append(RenderedDraft(draft, content))
        return True
