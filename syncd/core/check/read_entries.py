"""The validator's first pass: reads each definition by itself, with any file attached to it."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.wording import printable
from syncd.core.check.documents import Documents
from syncd.core.check.entry import Entry, FileProblems, Memo, Part
from syncd.core.check.suites import check_inputs
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import NAME, NAME_RULE, Layout, Slot
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.source import Node, OutsideRepository, Source, join_path, resolve
from syncd.core.formats.problems import Place, Problem, Unreadable


class EntryReader:
    """Turns files into entries. What is wrong with a link goes into `file_problems`."""

    def __init__(
        self,
        source: Source,
        memo: Memo,
        layout: Layout,
        documents: Documents,
        file_problems: FileProblems,
    ) -> None:
        self._source = source
        self._memo = memo
        self._layout = layout
        self._documents = documents
        self._file_problems = file_problems

    def read_all(self) -> list[Entry]:
        return _drop_suite_data(list(self._read_files(self._layout.files(self._source))))

    def read_part(self, part: Part) -> list[Entry]:
        """Read the files of `part`, their namesakes, and all that those refer to in turn."""
        entries = []
        waiting = list(part.files)
        seen = set(part.files)
        while waiting:
            file = waiting.pop()
            node = part.node(file)
            if node is None:
                continue
            for entry in self._read_files([(file, node)]):
                if file not in part.files:
                    _drop_interactions(entry)
                related = _find_related_files(entry, part) - seen
                waiting += related
                seen |= related
                entries.append(entry)
        return _drop_suite_data(sorted(entries, key=lambda entry: entry.file))

    def _read_files(self, files: Iterable[tuple[str, Node]]) -> Iterator[Entry]:
        for file, node in files:
            slot = self._layout.slot(file)
            if slot is None:
                if node.kind == "link" and not self._layout.ignores(file):
                    self._warn_if_folder(file)
            elif node.kind == "file":
                yield self._read_entry(file, slot, file, node)
            else:
                try:
                    target, target_node = resolve_file(self._source, file)
                except Unreadable as error:
                    self._file_problems[file] = [error.problem]
                else:
                    yield self._read_entry(file, slot, target, target_node)

    def _warn_if_folder(self, link: str) -> None:
        try:
            _, node = resolve(self._source, link)
        except OutsideRepository:
            node = None
        if node is None or node.kind == "folder":
            message = "definitions are not read through a link to a folder"
            hint = "move them here, or list this link under `ignore` in .syncd.yaml"
            problem = Problem(Code.NOT_READ, message, hint, place=Place(1), severity="warning")
            self._file_problems[link] = [problem]

    def _read_entry(self, file: str, slot: Slot, target: str, node: Node) -> Entry:
        key = name_summary(slot, node)
        summary = self._memo.recall(key, lambda: self._documents.parse(slot.kind, target))
        entry = Entry(file, slot, target, key, summary)
        if not NAME.fullmatch(slot.name) or printable(file) != file:
            entry.problems.append(_bad_name_problem(slot))
        for reference in summary.references:
            if reference.kind in ("file", "skill", "cases"):
                self._attach(entry, reference)
        entry.problems += check_inputs(self._source, summary.references)
        return entry

    def _attach(self, entry: Entry, reference: Reference) -> None:
        from syncd.core.definitions.attachments import find_attachment  # It is slow to load.

        try:
            attachment = find_attachment(self._source, reference)
        except Unreadable as error:
            entry.problems.append(self._suggest_sibling(error.problem, entry, reference))
            return
        entry.attachments += (attachment,)
        identity = (entry.key, attachment.file, attachment.id, attachment.others)
        entry.key = digest(ascii(identity).encode())
        if reference.kind != "cases":
            # An included skill gets a description from its text, also when YAML takes its place.
            is_strict = not self._layout.includes(attachment.path)
            check = partial(self._check_attachment, entry, is_strict=is_strict)
            summary = self._memo.recall(f"{entry.key} {is_strict}", check)
            entry.problems += summary.problems

    def _suggest_sibling(self, problem: Problem, entry: Entry, reference: Reference) -> Problem:
        """Improve the hint if the name would be right from the entry's own folder."""
        sibling = join_path(entry.file, "..", reference.name)
        if sibling == join_path(reference.name) or self._source.node(sibling) is None:
            return problem
        return problem._replace(hint=f"names start from the top of the repository: {sibling}")

    def _check_attachment(self, entry: Entry, *, is_strict: bool) -> Summary:
        try:
            self._documents.read_linked(entry, needs_description=is_strict)
        except Unreadable as error:
            return Summary([error.problem], [])
        return Summary([], [])


def name_summary(slot: Slot, node: Node) -> str:
    """Return the key under which a file's summary is remembered."""
    return f"{slot.kind} {node.id}"


def read_config_file(source: Source, file_problems: FileProblems) -> tuple[Document, str]:
    """Return the sound settings of `.syncd.yaml`, and the file that has them if that is a link."""
    try:
        target, _ = resolve_file(source, CONFIG_FILE)
    except Unreadable as error:
        file_problems[CONFIG_FILE] = [error.problem]
        return {}, CONFIG_FILE
    config, problems = read_config(source.read(target))
    if problems:
        file_problems[CONFIG_FILE] = problems
    return config, target


def resolve_file(source: Source, file: str) -> tuple[str, Node]:
    """Follow any links to a file in the repository, or raise Unreadable."""
    try:
        target, node = resolve(source, file)
    except OutsideRepository:
        message = "this link leads out of the repository"
    else:
        if node and node.kind == "file":
            return target, node
        message = "this should be a file, or a link to one"
    hint = "point it at a file inside the repository, or put the file itself here"
    raise Unreadable(Problem(Code.UNKNOWN_REFERENCE, message, hint, place=Place(1)))


def _bad_name_problem(slot: Slot) -> Problem:
    better = re.sub(r"[^a-z0-9_-]+", "_", slot.name.lower()).strip("_-") or "a_name"
    message = f"`{printable(slot.name)}` cannot name a {slot.kind}"
    return Problem(Code.SCHEMA, message, f"{NAME_RULE}; rename the file to {better}.yaml")


def _drop_interactions(entry: Entry) -> None:
    """An interaction needs only that its directive exists, and following each leads everywhere."""
    entry.references = [
        reference for reference in entry.references if reference.pointer[0] != "interactions"
    ]


def _find_related_files(entry: Entry, part: Part) -> set[str]:
    files = set(part.find(entry.kind, entry.name))
    for reference in entry.references:
        files.update(part.find(reference.kind, reference.name))
    return files


def _drop_suite_data(entries: list[Entry]) -> list[Entry]:
    """Drop the YAML under evals/ that a suite names as its cases or inputs, and is no suite."""
    suites = [entry for entry in entries if entry.kind == "suite"]
    data_prefixes = tuple(
        join_path(reference.name) + "/"
        for suite in suites
        for reference in suite.references
        if reference.kind in ("cases", "input")
    )
    data_files = {
        suite.file
        for suite in suites
        if suite.problems and not suite.references and f"{suite.file}/".startswith(data_prefixes)
    }
    return [entry for entry in entries if entry.file not in data_files]
