"""Parses definitions when they are first needed. Most checks need only their cached summaries."""

from syncd.core.check.entry import Entry, Names
from syncd.core.definitions.attachments import (
    Attachment,
    read_attachment,
    read_whole_file,
)
from syncd.core.definitions.documents import Document
from syncd.core.definitions.parse import parse_definition
from syncd.core.definitions.parsed import Summary
from syncd.core.definitions.paths.build import list_directive_names, list_helper_names
from syncd.core.definitions.source import Source
from syncd.core.definitions.suites.cases.rules import ParsedCases, parse_case_files
from syncd.core.definitions.suites.finish import finish_suite, read_shared
from syncd.core.formats.text import MAX_CASES_BYTES


class Documents:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._by_file: dict[str, Document] = {}
        self._cases_by_suite: dict[str, list[ParsedCases]] = {}

    def parse(self, kind: str, file: str) -> Summary:
        """Parse a file, keep its document, and return its summary."""
        summary, document = parse_definition(kind, self._source.read(file))
        self._by_file[file] = document
        return summary

    def parse_cases(self, suite: Entry) -> list[ParsedCases]:
        """Parse each of a suite's files of cases."""
        if suite.file not in self._cases_by_suite:
            contents = (
                (attachment.reference.name, self._source.read(attachment.file, MAX_CASES_BYTES))
                for attachment in suite.attachments
            )
            walks_a_path = bool(suite.references_to("path"))
            shared = read_shared(self._load_written(suite))
            parsed = parse_case_files(contents, is_path=walks_a_path, shared=shared)
            self._cases_by_suite[suite.file] = parsed
        return self._cases_by_suite[suite.file]

    def load(self, entry: Entry) -> Document:
        """Return a sound definition, with its instructions file, skill or cases file folded in."""
        document = self._load_written(entry)
        attachment = entry.attachment
        if entry.kind == "suite" and attachment:
            return finish_suite(document, self._join_cases(entry))
        if entry.kind == "suite" and "cases" in document:
            return finish_suite(document, document["cases"])
        if attachment is None:
            return document
        document = self.read_linked(entry, attachment) | (entry.reach or {}) | document
        if attachment.reference.kind == "skill":
            document["skill_files"] = attachment.others
        return document

    def read_linked(
        self, directive: Entry, attachment: Attachment, *, needs_description: bool = False
    ) -> Document:
        """Return what a directive takes from its file or skill. Raises Unreadable."""
        if attachment.reference.kind == "file" and "description" in self._load_written(directive):
            return read_whole_file(self._source, attachment)
        return read_attachment(self._source, attachment, needs_description=needs_description)

    def load_directives(self, path: Entry, names: Names) -> dict[str, Document]:
        """Return the directives that a path uses."""
        used = list_directive_names(self.load(path))
        return {name: self.load(names["directive"][name]) for name in used}

    def load_helpers(self, directive: Entry, names: Names) -> dict[str, Document]:
        """Return the helpers that a directive's trigger would run."""
        document = self.load(directive)
        if "trigger" not in document:
            return {}
        return {name: self.load(names["helper"][name]) for name in list_helper_names(document)}

    def _load_written(self, entry: Entry) -> Document:
        """Return a definition's YAML. For an included file, that is as if it had some."""
        if entry.is_included:
            return entry.describe_link()
        if entry.target not in self._by_file:
            self.parse(entry.kind, entry.target)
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
