"""Parses definitions when they are first needed. Most checks need only their cached summaries."""

from syncd.core.check.entry import Entry, Names
from syncd.core.definitions.attachments import Attachment, read_attachment
from syncd.core.definitions.documents import Document
from syncd.core.definitions.parse import parse_definition
from syncd.core.definitions.parsed import Summary
from syncd.core.definitions.paths.build import list_directive_names, list_helper_names
from syncd.core.definitions.source import Source
from syncd.core.definitions.suites.cases.rules import parse_cases


class Documents:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._by_file: dict[str, Document] = {}

    def parse(self, kind: str, file: str) -> Summary:
        """Parse a file, keep its document, and return its summary."""
        summary, document = parse_definition(kind, self._source.read(file))
        self._by_file[file] = document
        return summary

    def parse_cases(self, suite: Entry, cases: Attachment) -> tuple[Summary, list[Document]]:
        walks_a_path = bool(suite.references_to("path"))
        return parse_cases(cases.reference.name, self._source.read(cases.file), walks_a_path)

    def load(self, entry: Entry) -> Document:
        """Return a sound definition, with its instructions file, skill or cases file folded in."""
        if entry.target not in self._by_file:
            self.parse(entry.kind, entry.target)
        document = self._by_file[entry.target]
        attachment = entry.attachment
        if attachment is None:
            return document
        if entry.kind == "suite":
            _, cases = self.parse_cases(entry, attachment)
            return document | {"cases": cases}
        document = read_attachment(self._source, attachment) | document
        if attachment.reference.kind == "skill":
            document["skill_files"] = attachment.others
        return document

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
