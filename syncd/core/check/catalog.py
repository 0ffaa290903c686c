"""The one validator. `check` prints what it finds, and the index stores what it lets through."""

from collections.abc import Collection
from operator import itemgetter

from syncd.base.codes import Code
from syncd.base.replies.core import Diagnostic
from syncd.base.wording import printable
from syncd.core.check.cross_check import CrossChecker
from syncd.core.check.documents import Documents, ParsedFiles
from syncd.core.check.entry import EntriesByName, Entry, FileProblems, Memo, Part
from syncd.core.check.libraries.problems import keep_errors, report_unserved_uses
from syncd.core.check.models import check_models
from syncd.core.check.read_entries import EntryReader, read_config_file
from syncd.core.check.read_set import RecordingSource
from syncd.core.check.references import link_entries
from syncd.core.check.require import check_required_paths
from syncd.core.definitions.agents import list_agent_names
from syncd.core.definitions.constants import CONFIG_FILE, KINDS
from syncd.core.definitions.diagnostics import locate_problems
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.libraries.pins import split_name
from syncd.core.definitions.require import list_required_paths
from syncd.core.definitions.source import READ_LIMIT, Source
from syncd.core.formats.problems import Problem
from syncd.core.formats.text import MAX_CASES_BYTES


class Catalog:
    """Every definition in a source, with its problems. A source with no `.syncd.yaml` has none.

    It reads each file, links the entries by name, and then checks each against those that it
    uses. With a `part`, it has only those definitions and what it takes to validate them,
    which is the whole of any library that they use. It has included files only if it asks.
    """

    def __init__(
        self,
        source: Source,
        memo: Memo,
        part: Part | None = None,
        parsed: ParsedFiles | None = None,
    ) -> None:
        self._source = RecordingSource(source)
        self._documents = Documents(self._source, parsed)
        self._file_problems: FileProblems = {}
        self.inputs = self._source.inputs
        self.is_configured = self._source.node(CONFIG_FILE) is not None
        self.config: Document = {}
        self._config_target = CONFIG_FILE  # differs if that is a link
        if self.is_configured:
            self.config, self._config_target = read_config_file(self._source, self._file_problems)
        self.layout = Layout(self.config)

        self.entries = self._read_entries(memo, part)
        self.included: dict[str, str] = {}  # the name of each included file's directive
        self.include_claims: dict[str, str] = {}  # for each name that one could have, that file
        self.found_hash = ""  # of the paths that matter to `include`
        configured = self._list_configured_names()
        if part is None or part.has_included:
            self._add_included(memo)
        self.own_entries = list(self.entries)  # those that are no library's
        self._add_libraries(memo, part)
        self.names = self._link_entries(configured, part)

        checker = CrossChecker(self._source, memo, self.names, self._documents, self._file_problems)
        checker.check_all()
        if self.layout.libraries:
            report_unserved_uses(self.own_entries, self.names)
        self._tested_names = checker.tested_names
        self._cases_files = {
            cases.file for suite in self.names["suite"].values() for cases in suite.attachments
        }
        self._check_config()

    def document(self, entry: Entry) -> Document:
        """Return a sound definition, with its instructions file, skill or cases file folded in."""
        return self._documents.load(entry)

    def load_directives(self, path: Entry) -> dict[str, Document]:
        """Return the directives that a path uses."""
        return self._documents.load_directives(path, self.names)

    def load_helpers(self, directive: Entry) -> dict[str, Document]:
        """Return the helpers that a directive's trigger would run."""
        return self._documents.load_helpers(directive, self.names)

    def diagnostics(self) -> list[Diagnostic]:
        """Return every problem with its line and column, in order."""
        diagnostics = []
        for entry in self.entries:
            if entry.problems:
                diagnostics += self._locate(entry.file, entry.target, entry.problems)
        for file, problems in self._file_problems.items():
            target = self._config_target if file == CONFIG_FILE else file
            diagnostics += self._locate(file, target, problems)
        return sorted(diagnostics, key=itemgetter("file", "line", "column", "code", "message"))

    def list_fixable(self, file: str) -> list[tuple[Diagnostic, Problem]]:
        """Return the problems of a file that have a fix. A library's copy is not to be edited."""
        if self.layout.find_library(file):
            return []
        target = self._config_target if file == CONFIG_FILE else file
        problems = list(self._file_problems.get(file, ()))
        for entry in self.entries:
            if entry.file == file:
                target = entry.target
                problems += entry.problems
        fixable = [problem for problem in problems if problem.fix]
        return list(zip(self._locate(file, target, fixable), fixable, strict=True))

    def list_unknown_tested_names(self) -> list[Diagnostic]:
        """Warn of the unknown paths and skills in assertions. A `part` has too few to tell."""
        if not self._tested_names:
            return []
        from syncd.core.check.agent_tests import check_tested_names  # Both are slow to load.
        from syncd.core.definitions.suites.trigger_cases import list_skill_names

        skills = [
            skill
            for name, entry in self.names["directive"].items()
            for skill in list_skill_names(name, self._load_if_linked(entry))
        ]
        diagnostics = []
        for name, references in self._tested_names.items():
            suite = self.names["suite"][name]
            problems = list(check_tested_names(references, self.names["path"], skills))
            if problems:
                diagnostics += self._locate(suite.file, suite.target, problems)
        return diagnostics

    def _load_if_linked(self, directive: Entry) -> Document:
        """Only a skill has a second name, and to load every directive would parse them all."""
        return self.document(directive) if directive.attachment and not directive.left_out else {}

    def _locate(self, file: str, target: str, problems: list[Problem]) -> list[Diagnostic]:
        library = self.layout.find_library(file)
        if library:
            problems = keep_errors(library, problems)
        if not problems:
            return []
        limit = MAX_CASES_BYTES if file in self._cases_files else READ_LIMIT
        content = self._source.read_if_available(target, limit)
        return locate_problems(printable(file), content, problems)

    def _read_entries(self, memo: Memo, part: Part | None) -> list[Entry]:
        if not self.is_configured:
            return []
        reader = EntryReader(self._source, memo, self.layout, self._documents, self._file_problems)
        if part is None:
            return reader.read_all()
        required = [name for _, name in list_required_paths(self.config)]
        files = {*part.files, *(file for name in required for file in part.find("path", name))}
        return reader.read_part(part._replace(files=files))

    def _add_included(self, memo: Memo) -> None:
        inclusion = self.layout.inclusion
        if inclusion is None:
            return
        from syncd.core.check.included_entries import IncludedEntries  # Both are slow to load.
        from syncd.core.check.included_files import IncludedFiles, IncludeSearch, hash_found

        found = self._source.find(IncludeSearch(inclusion, memo))
        files = IncludedFiles(self._source, inclusion, self._file_problems).collect(found)
        included = IncludedEntries(self._source, memo, self.entries, self._file_problems)
        included.add(files)
        self.entries += included.entries
        self.included = included.names
        self.include_claims = included.claims
        self.found_hash = hash_found(found)

    def _add_libraries(self, memo: Memo, part: Part | None) -> None:
        pins = self.config.get("libraries", {})
        if pins and part is not None:
            used = self._find_used_libraries()
            pins = {name: pin for name, pin in pins.items() if name in used}
        for name, pin in pins.items():
            from syncd.core.check.libraries.read import read_library  # Few repositories have one.

            library, entries = read_library(self._source, memo, name, pin, self._file_problems)
            self._documents.libraries[name] = library
            self.entries += entries

    def _link_entries(
        self, configured: dict[str, Collection[str]], part: Part | None
    ) -> EntriesByName:
        """Index the entries by name, and leave out those that have errors by now."""
        other_names = {
            name: self.included[file]
            for name, file in self.include_claims.items()
            if file in self.included
        }
        list_names = part.list_names if part else None
        names = link_entries(self.entries, self.layout, configured, other_names, list_names)
        if not self.entries and self.layout.root != ".":
            self._warn_of_empty_root()
        for entry in self.entries:
            if entry.problems:
                entry.leave_out_if_broken()
        return names

    def _check_config(self) -> None:
        """Check the files and the paths that `.syncd.yaml` names."""
        required = list_required_paths(self.config)
        for problem in (
            *check_models(self._source, self.config),
            *check_required_paths(required, self.names["path"], self.document),
        ):
            self._file_problems.setdefault(CONFIG_FILE, []).append(problem)

    def _find_used_libraries(self) -> set[str | None]:
        names = [name for _, name in list_required_paths(self.config)]
        for entry in self.own_entries:
            names += [name for kind, name, _ in entry.references if kind in KINDS]
        return {split_name(name)[0] for name in names}

    def _list_configured_names(self) -> dict[str, Collection[str]]:
        """Return the configured names, by kind.

        A section that a faulty configuration lacks may have been dropped, so it is left out.
        """
        is_faulty = CONFIG_FILE in self._file_problems
        names: dict[str, Collection[str]] = {
            "service": self.config.get("services", {}),
            "model": self.config.get("models", {}),
            "agent": list_agent_names(self.config),
        }
        return {kind: names[kind] for kind in names if f"{kind}s" in self.config or not is_faulty}

    def _warn_of_empty_root(self) -> None:
        message = f"there is no definition under {self.layout.root}/"
        hint = "check this name, or add a directive there"
        problem = Problem(Code.NOT_READ, message, hint, ("root",), severity="warning")
        self._file_problems.setdefault(CONFIG_FILE, []).append(problem)
