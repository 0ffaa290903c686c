"""The one validator. `check` prints what it finds, and the index stores what it lets through."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from syncd.base.canonical import digest, hashed
from syncd.base.codes import Code
from syncd.base.replies.core import Diagnostic
from syncd.base.wording import printable
from syncd.core.check.entry import Entry, Memo, Part
from syncd.core.check.paths import path_problems
from syncd.core.check.read_set import Watched
from syncd.core.check.references import link
from syncd.core.check.spawned_chains import settle_spawning
from syncd.core.check.suites import missing_fixtures, missing_inputs, unknown_steps
from syncd.core.check.triggers import check_trigger
from syncd.core.definitions.attachments import Attachment, find_attachment, read_attachment
from syncd.core.definitions.config import read_config
from syncd.core.definitions.diagnostics import locate
from syncd.core.definitions.layout import CONFIG_FILE, NAME, NAME_RULE, Layout, Slot
from syncd.core.definitions.parse import parse_definition
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.paths.build import directives_named, helpers_named
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.source import Node, OutsideRepository, Source, resolve, under
from syncd.core.definitions.suites.cases.rules import parse_cases
from syncd.core.formats.problems import Problem, Unreadable, any_error

_BAD_LINK_HINT = "point it at a file inside the repository, or put the file itself here"


class Catalog:
    """Every definition in a source, with its problems. A source with no `.syncd.yaml` has none.

    With a `part`, it has only those definitions and what it takes to validate them.
    """

    def __init__(self, source: Source, memo: Memo, part: Part | None = None) -> None:
        self._source = Watched(source)
        self._memo = memo
        self._documents: dict[str, Document] = {}
        self._other_problems: dict[str, list[Problem]] = {}
        self._config_file = CONFIG_FILE
        self.inputs = self._source.inputs
        self.is_configured = self._source.node(CONFIG_FILE) is not None
        self.config = self._read_config() if self.is_configured else {}
        self.layout = Layout(self.config)
        entries = (
            self._read_part(part) if part else self._read_entries(self.layout.files(self._source))
        )
        self.entries = _without_data(list(entries)) if self.is_configured else []
        self.names = link(self.entries, self.layout, self._services_and_models())
        if not self.entries and self.layout.root != ".":
            self._warn_of_empty_root()
        self._settle()

    def document(self, entry: Entry) -> Document:
        """A sound definition, with the text of its instructions file or skill folded in."""
        if entry.target not in self._documents:
            self._parse(entry.kind, entry.target)
        document = self._documents[entry.target]
        if entry.attachment is None:
            return document
        if entry.kind == "suite":
            return document | {"cases": self._parse_cases(entry, entry.attachment)[1]}
        files = (
            {"skill_files": entry.attachment.others}
            if entry.attachment.reference.kind == "skill"
            else {}
        )
        return read_attachment(self._source, entry.attachment) | document | files

    def directives_of(self, path: Entry) -> dict[str, Document]:
        return {
            name: self.document(self.names["directive"][name])
            for name in directives_named(self.document(path))
        }

    def helpers_of(self, directive: Entry) -> dict[str, Document]:
        """Those that its trigger would run."""
        document = self.document(directive)
        names = helpers_named(document) if "trigger" in document else ()
        return {name: self.document(self.names["helper"][name]) for name in names}

    def diagnostics(self) -> list[Diagnostic]:
        found = []
        for entry in self.entries:
            if entry.problems:
                found += locate(
                    printable(entry.file), self._source.read(entry.target), entry.problems
                )
        for file, problems in self._other_problems.items():
            found += locate(
                printable(file),
                self._source.read(self._config_file if file == CONFIG_FILE else file),
                problems,
            )
        return sorted(
            found,
            key=lambda one: (one["file"], one["line"], one["column"], one["code"], one["message"]),
        )

    def _read_config(self) -> dict[str, Any]:
        followed = self._follow(CONFIG_FILE)
        if followed is None:
            return {}
        self._config_file = followed[0]
        config, problems = read_config(self._source.read(self._config_file))
        if problems:
            self._other_problems[CONFIG_FILE] = problems
        return config

    def _services_and_models(self) -> dict[str, Collection[str]]:
        """A section that a faulty configuration lacks may have been dropped, so nothing is known of it."""
        return {
            kind: self.config.get(f"{kind}s", {})
            for kind in ("service", "model")
            if f"{kind}s" in self.config or CONFIG_FILE not in self._other_problems
        }

    def _warn_of_empty_root(self) -> None:
        message = f"there is no definition under {self.layout.root}/"
        hint = "check this name, or add a directive there"
        empty = Problem(Code.NOT_READ, message, hint, ("root",), severity="warning")
        self._other_problems.setdefault(CONFIG_FILE, []).append(empty)

    def _follow(self, file: str) -> tuple[str, Node] | None:
        try:
            target, node = resolve(self._source, file)
            if node and node.kind == "file":
                return target, node
            message = "this should be a file, or a link to one"
        except OutsideRepository:
            message = "this link leads out of the repository"
        self._other_problems[file] = [
            Problem(Code.UNKNOWN_REFERENCE, message, _BAD_LINK_HINT, place=(1, 1, 0))
        ]
        return None

    def _read_part(self, part: Part) -> Iterator[Entry]:
        waiting, seen = list(part.files), set(part.files)
        while waiting:
            node = part.node(file := waiting.pop())
            for entry in self._read_entries([(file, node)] if node else []):
                if file not in part.files:
                    # An interaction needs only that its directive exists, and following each could lead everywhere.
                    entry.references = [
                        one for one in entry.references if one.pointer[0] != "interactions"
                    ]
                for kind, name in [
                    (entry.kind, entry.name),
                    *((one.kind, one.name) for one in entry.references),
                ]:
                    waiting += (found := set(part.find(kind, name)) - seen)
                    seen |= found
                yield entry

    def _read_entries(self, files: Iterable[tuple[str, Node]]) -> Iterator[Entry]:
        for file, node in files:
            slot = self.layout.slot(file)
            if slot is None:
                if node.kind == "link" and not self.layout.ignores(file):
                    self._warn_if_folder(file)
            elif node.kind == "file":
                yield self._read_entry(file, slot, file, node)
            elif followed := self._follow(file):
                yield self._read_entry(file, slot, *followed)

    def _warn_if_folder(self, file: str) -> None:
        try:
            node = resolve(self._source, file)[1]
        except OutsideRepository:
            node = None
        if node is None or node.kind == "folder":
            message = "definitions are not read through a link to a folder"
            hint = "move them here, or list this link under `ignore` in .syncd.yaml"
            self._other_problems[file] = [
                Problem(Code.NOT_READ, message, hint, place=(1, 1, 0), severity="warning")
            ]

    def _read_entry(self, file: str, slot: Slot, target: str, node: Node) -> Entry:
        key = f"{slot.kind} {node.id}"
        summary = self._memo.recall(key, lambda: self._parse(slot.kind, target))
        entry = Entry(file, *slot, target, key, summary.references, list(summary.problems))
        if not NAME.fullmatch(slot.name) or printable(file) != file:
            better = re.sub(r"[^a-z0-9_-]+", "_", slot.name.lower()).strip("_-") or "a_name"
            message = f"`{printable(slot.name)}` cannot name a {slot.kind}"
            entry.problems.append(
                Problem(Code.SCHEMA, message, f"{NAME_RULE}; rename the file to {better}.yaml")
            )
        for reference in summary.references:
            if reference.kind in ("file", "skill", "cases"):
                self._attach(entry, reference)
        if slot.kind == "suite":
            entry.problems += missing_inputs(self._source, summary.references)
        return entry

    def _parse(self, kind: str, file: str) -> Summary:
        summary, self._documents[file] = parse_definition(kind, self._source.read(file))
        return summary

    def _attach(self, entry: Entry, reference: Reference) -> None:
        try:
            attachment = find_attachment(self._source, reference)
        except Unreadable as error:
            beside = under(entry.file, "..", reference.name)
            is_beside = beside != under(reference.name) and self._source.node(beside) is not None
            hint = (
                f"names start from the top of the repository: {beside}"
                if is_beside
                else error.problem.hint
            )
            entry.problems.append(error.problem._replace(hint=hint))
            return

        def read() -> Summary:
            try:
                read_attachment(self._source, attachment)
            except Unreadable as error:
                return Summary([error.problem], [])
            return Summary([], [])

        entry.attachment = attachment
        entry.key = digest(
            ascii((entry.key, attachment.file, attachment.id, attachment.others)).encode()
        )
        if reference.kind != "cases":
            entry.problems += self._memo.recall(entry.key, read).problems

    def _parse_cases(self, suite: Entry, cases: Attachment) -> tuple[Summary, list[Document]]:
        is_path = any(reference.kind == "path" for reference in suite.references)
        return parse_cases(cases.reference.name, self._source.read(cases.file), is_path)

    def _settle(self) -> None:
        """Decides what is served. Each kind comes after those that it uses."""
        for entry in self.entries:
            if entry.problems:
                entry.leave_out_if_broken()
        for entry in self.names["directive"].values():
            for reference in entry.references:
                if reference.kind == "trigger" and entry.left_out is None:
                    self._settle_trigger(entry)
        for entry in self.names["path"].values():
            if entry.left_out is None:
                self._settle_path(entry)
        settle_spawning(self.names["path"], self.document)
        for entry in self.names["suite"].values():
            self._settle_suite(entry)

    def _settle_suite(self, entry: Entry) -> None:
        if cases := entry.attachment:
            found = self._memo.recall(entry.key, lambda: self._parse_cases(entry, cases)[0])
            entry.problems += missing_fixtures(self._source, cases.reference.name, found.references)
            if found.problems:
                self._other_problems[cases.file] = found.problems
            if any_error(found.problems):
                entry.left_out = entry.left_out or f"{cases.file} has errors"
        if entry.left_out:
            return
        used = [self.names[kind][name] for kind, name, _ in entry.references if kind in self.names]
        if broken := next((one for one in used if one.left_out), None):
            entry.left_out = f"it uses the {broken.kind} `{broken.name}`, and {broken.left_out}"
        elif path := next((one for one in used if one.kind == "path"), None):
            entry.problems += self._memo.recall(
                hashed(entry.key, path.key),
                lambda: Summary(
                    list(unknown_steps(self.document(entry), path.name, self.document(path))), []
                ),
            ).problems
            entry.leave_out_if_broken()

    def _settle_trigger(self, entry: Entry) -> None:
        used = [
            self.names["helper"][name] for kind, name, _ in entry.references if kind == "helper"
        ]
        if broken := next((helper for helper in used if helper.left_out), None):
            entry.left_out = f"it runs the helper `{broken.name}`, and {broken.left_out}"
            return

        def analyse() -> Summary:
            return Summary(list(check_trigger(self.document(entry), self.helpers_of(entry))), [])

        entry.key = hashed(entry.key, *(helper.key for helper in used))
        entry.problems += self._memo.recall(entry.key, analyse).problems
        entry.leave_out_if_broken()

    def _settle_path(self, entry: Entry) -> None:
        used = [
            self.names["directive"][name]
            for kind, name, _ in entry.references
            if kind == "directive"
        ]
        if broken := next((directive for directive in used if directive.left_out), None):
            entry.left_out = f"it uses the directive `{broken.name}`, and {broken.left_out}"
            return

        def analyse() -> Summary:
            return Summary(
                path_problems(entry.name, self.document(entry), self.directives_of(entry)), []
            )

        entry.key = hashed(entry.name, entry.key, *(directive.key for directive in used))
        # What this finds is about walks and not about the file, so the path is still served.
        found = self._memo.recall(entry.key, analyse).problems
        entry.problems += found
        if any(problem.code in (Code.UNKNOWN_REFERENCE, Code.DUPLICATE_NAME) for problem in found):
            entry.leave_out_if_broken()  # A gate would lack the criteria that it names.


def _without_data(entries: list[Entry]) -> list[Entry]:
    """YAML under evals/ that a suite names as its cases or its files is not a suite itself."""
    suites = [entry for entry in entries if entry.kind == "suite"]
    named = {
        under(one.name) + "/"
        for entry in suites
        for one in entry.references
        if one.kind in ("cases", "input")
    }
    data = tuple(named)
    unlike = {
        one.file
        for one in suites
        if one.problems and not one.references and f"{one.file}/".startswith(data)
    }
    return [one for one in entries if one.file not in unlike]
