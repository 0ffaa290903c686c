"""Parses definitions when they are first needed. Most checks need only their cached summaries."""

from typing import TYPE_CHECKING

from syncd.core.check.entry import EntriesByName, Entry
from syncd.core.definitions.documents import Document
from syncd.core.definitions.parse import parse_definition, reread_definition
from syncd.core.definitions.parsed import Summary
from syncd.core.definitions.paths.build import WALKED_PATHS, list_directive_names, list_helper_names
from syncd.core.definitions.paths.calls import expand_calls
from syncd.core.definitions.source import Source
from syncd.core.definitions.suites.finish import finish_suite, read_shared
from syncd.core.formats.text import MAX_CASES_BYTES

if TYPE_CHECKING:  # Both are slow to load, and few checks meet a library or a file of cases.
    from syncd.core.definitions.libraries.library import Library
    from syncd.core.definitions.suites.cases.rules import ParsedCases

ParsedFiles = dict[str, Document]  # What files say, as they are written.


class Documents:
    """The documents of one source, as they are written and as they are served."""

    def __init__(self, source: Source, parsed: ParsedFiles | None = None) -> None:
        """`parsed` has files that need no parsing, and is given each further one."""
        self.libraries: dict[str, Library] = {}
        self._source = source
        self._rewritten: dict[str, Document] = {}  # Those of libraries, by file.
        self._by_file = {} if parsed is None else parsed
        self._cases_by_suite: dict[str, list[ParsedCases]] = {}
        self._expanded: dict[str, Document] = {}  # The paths that call others, by file.

    def parse(self, kind: str, file: str) -> Summary:
        """Parse a file, keep its document, and return its summary."""
        summary, document = parse_definition(kind, self._source.read(file))
        self._by_file[file] = document
        return summary

    def parse_cases(self, suite: Entry) -> "list[ParsedCases]":
        """Parse each of a suite's files of cases."""
        from syncd.core.definitions.suites.cases.rules import parse_case_files

        if suite.file not in self._cases_by_suite:
            contents = (
                (attachment.reference.name, self._source.read(attachment.file, MAX_CASES_BYTES))
                for attachment in suite.attachments
            )
            walks_a_path = bool(suite.references_to("path"))
            written = self._load_verbatim(suite)
            shared = read_shared(written)
            parsed = parse_case_files(contents, is_path=walks_a_path, shared=shared)
            if suite.library:
                library = self.libraries[suite.library]
                parsed = [_rewrite_cases(library, file, written) for file in parsed]
            self._cases_by_suite[suite.file] = parsed
        return self._cases_by_suite[suite.file]

    def load(self, entry: Entry) -> Document:
        """Return a sound definition, with its instructions file, skill or cases file folded in.

        A path that is served has its calls expanded.
        """
        if entry.file in self._expanded:
            return self._expanded[entry.file]
        document = self._fold_in_attachments(entry)
        if entry.library and document:
            return self.libraries[entry.library].drop_self_starting_keys(document)
        return document

    def _fold_in_attachments(self, entry: Entry) -> Document:
        document = self.load_written(entry)
        attachment = entry.attachment
        if entry.kind == "suite" and attachment:
            return finish_suite(document, self._join_cases(entry))
        if entry.kind == "suite" and "cases" in document:
            return finish_suite(document, document["cases"])
        if attachment is None:
            return document
        document = self.read_linked(entry) | (entry.reach or {}) | document
        if attachment.reference.kind == "skill":
            document["skill_files"] = attachment.others
        return document

    def expand_calls(self, path: Entry, callees: dict[str, Document]) -> None:
        """Have `load` return a path with the steps of those that it calls."""
        self._expanded[path.file] = expand_calls(self.load_written(path), callees)

    def add_walked_paths(self, chain: Entry, paths: dict[str, Document]) -> None:
        """Have `load` return a chain with the paths that its contracts name."""
        self._expanded[chain.file] = self.load_written(chain) | {WALKED_PATHS: paths}

    def read_linked(self, directive: Entry, *, needs_description: bool = False) -> Document:
        """Return what a directive takes from its file or skill. Raises Unreadable."""
        # Most checks meet no such file, and need not wait for this to load.
        from syncd.core.definitions.attachments import read_attachment, read_whole_file

        attachment = directive.attachments[-1]
        if attachment.reference.kind == "file" and "description" in self.load_written(directive):
            return read_whole_file(self._source, attachment)
        return read_attachment(self._source, attachment, needs_description=needs_description)

    def load_directives(self, path: Entry, names: EntriesByName) -> dict[str, Document]:
        """Return the directives that a path uses."""
        used = list_directive_names(self.load(path))
        return {name: self.load(names["directive"][name]) for name in used}

    def load_helpers(self, directive: Entry, names: EntriesByName) -> dict[str, Document]:
        """Return the helpers that a directive's trigger would run."""
        document = self.load(directive)
        if "trigger" not in document:
            return {}
        return {name: self.load(names["helper"][name]) for name in list_helper_names(document)}

    def load_written(self, entry: Entry) -> Document:
        """Return a definition's YAML. For an included file, that is as if it had some."""
        if entry.is_included:
            return entry.describe_link()
        document = self._load_verbatim(entry)
        if entry.library is None or document is None:
            return document
        if entry.file not in self._rewritten:
            library = self.libraries[entry.library]
            self._rewritten[entry.file] = library.rewrite_document(document, entry.references)
        return self._rewritten[entry.file]

    def _load_verbatim(self, entry: Entry) -> Document:
        if entry.target not in self._by_file:
            content = self._source.read(entry.target)
            self._by_file[entry.target] = reread_definition(entry.kind, content)
        return self._by_file[entry.target]

    def _join_cases(self, suite: Entry) -> list[Document]:
        files = self.parse_cases(suite)
        if isinstance(self._by_file[suite.target]["cases_file"], str):
            return files[0].cases
        # A case's `files` may be named from its own file's folder.
        return [
            case | {"cases_file": attachment.reference.name} if "files" in case else case
            for attachment, parsed in zip(suite.attachments, files, strict=True)
            for case in parsed.cases
        ]


def _rewrite_cases(library: "Library", parsed: "ParsedCases", suite: Document) -> "ParsedCases":
    references = list(map(library.rewrite_reference, parsed.summary.references))
    summary = parsed.summary._replace(references=references)
    return parsed._replace(summary=summary, cases=library.rewrite_cases(parsed.cases, suite))
