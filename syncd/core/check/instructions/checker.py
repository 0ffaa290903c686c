"""Warns of the files that directives take their text from.

This is apart from the catalog, and from the index, as whether a glob or a link leads anywhere can
change with any file of the repository. Only what a file says by itself is remembered.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.replies.core import Diagnostic
from syncd.base.wording import clipped, printable, some
from syncd.core.check.entry import Entry, Memo
from syncd.core.check.instructions.characters import check_characters, reveal_characters
from syncd.core.check.instructions.content import summarise_content, unpack_mention
from syncd.core.check.instructions.limits import check_codex_limit
from syncd.core.check.instructions.targets import TargetChecker, find_importer
from syncd.core.check.instructions.tree import Tree
from syncd.core.check.instructions.wording import make_warning, name_clients
from syncd.core.check.read_set import RecordingSource
from syncd.core.definitions.diagnostics import locate_problems
from syncd.core.definitions.instructions.files import Files
from syncd.core.definitions.instructions.imports import IMPORT_RULES, follow_imports
from syncd.core.definitions.instructions.kinds import find_folder
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.source import Source, join_path
from syncd.core.formats.problems import Problem
from syncd.core.formats.text import decode_loosely


class _Finding(NamedTuple):
    path: str
    problem: Problem


class InstructionChecker:
    """Checks the files of some directives, as they are in `source`. It never finds an error."""

    def __init__(self, source: Source, memo: Memo, names: list[str] | None = None) -> None:
        """With `names`, globs and suggestions see only those files."""
        recording = RecordingSource(source)
        self.inputs = recording.inputs
        self._files = Files(recording)
        self._tree = Tree(source, names)
        self._memo = memo

    def check(self, entries: Iterable[Entry]) -> list[Diagnostic]:
        findings: list[_Finding] = []
        for entry in entries:
            if entry.kind == "directive":
                findings += self._check_directive(entry)
        return self._locate(findings)

    def _check_directive(self, entry: Entry) -> Iterator[_Finding]:
        globs = entry.references_to("glob")
        # `list_new_warnings` checks today's entries against an earlier source, whose YAML
        # may not have had these globs.
        if globs and all(glob.name in self._files.read_text(entry.file) for glob in globs):
            for glob, message, hint in self._check_globs(globs, ""):
                problem = Problem(Code.NO_MATCH, message, hint, glob.pointer, severity="warning")
                yield _Finding(entry.file, problem)
        attachment = entry.attachment
        if attachment is None:
            return
        for name in attachment.others:
            if name.endswith(".md"):
                yield from self._check_skill_page(join_path(attachment.reference.name, name))
        for path in dict.fromkeys([join_path(attachment.path), *entry.copies]):
            yield from self._check_file(path, find_importer(path))
            yield from self._check_imported_files(path)
            for problem in check_codex_limit(self._files, path):
                yield _Finding(path, problem)

    def _summarise(self, path: str) -> Summary:
        _, node = self._files.resolve(path)
        if node is None or node.kind != "file":
            return Summary([], [])
        key = f"instructions {node.id} {path!a}"
        return self._memo.recall(key, partial(self._read_summary, path))

    def _read_summary(self, path: str) -> Summary:
        # Content that this clone lacks raises Unavailable here, and so is not remembered.
        return summarise_content(path, self._files.source.read(self._files.resolve(path)[0]))

    def _check_file(self, path: str, importer: str | None) -> Iterator[_Finding]:
        summary = self._summarise(path)
        # The memo gives an error for content that this clone lacks. The catalog reports that.
        problems = [problem for problem in summary.problems if problem.severity == "warning"]
        by_kind: dict[str, list[Reference]] = {"link": [], "import": [], "glob": []}
        for reference in summary.references:
            by_kind[reference.kind].append(reference)

        targets = TargetChecker(self._files, self._tree, path, importer)
        for link in by_kind["link"]:
            problems += targets.check_link(unpack_mention(link))
        problems += targets.check_imports([*map(unpack_mention, by_kind["import"])])
        for glob, message, hint in self._check_globs(by_kind["glob"], find_folder(path)):
            problems.append(make_warning(Code.NO_MATCH, message, hint, unpack_mention(glob).place))
        return (_Finding(path, problem) for problem in problems)

    def _check_skill_page(self, path: str) -> Iterator[_Finding]:
        """Look only for hidden characters, as many such pages are templates or copied manuals."""
        file, node = self._files.resolve(path)
        if node is None or node.kind != "file":
            return

        def summarise() -> Summary:
            text = decode_loosely(self._files.source.read(file))
            return Summary(list(check_characters(text)), [])

        for problem in self._memo.recall(f"characters {node.id}", summarise).problems:
            if problem.severity == "warning":
                yield _Finding(path, problem)

    def _check_globs(
        self, globs: list[Reference], folder: str
    ) -> Iterator[tuple[Reference, str, str]]:
        """Yield the first glob that matches nothing, with one message and hint for all such."""
        dead = [glob for glob in globs if not self._tree.has_match(glob.name, folder)]
        if not dead:
            return
        message = "no file matches " + some([f"`{clipped(glob.name, 60)}`" for glob in dead], 4)
        if len(dead) == len(globs):
            message += ", so this never applies"
        start = f"{printable(folder)}/" if folder else "the top of the repository"
        yield dead[0], message, f"correct or remove the pattern; it starts from {start}"

    def _check_imported_files(self, path: str) -> Iterator[_Finding]:
        client = find_importer(path)
        if client is None:
            return
        if not any(reference.kind == "import" for reference in self._summarise(path).references):
            return
        most_hops = IMPORT_RULES[client].most_hops
        for found in follow_imports(self._files, path, client):
            if found.hops > most_hops:
                message = f"{name_clients([client])} stops before this import, at {most_hops} deep"
                hint = f"import it from {printable(path)} itself"
                problem = make_warning(Code.DEAD_IMPORT, message, hint, found.mention.place)
                yield _Finding(found.importer, problem)
            elif found.file.endswith(".md"):
                yield from self._check_file(found.file, client)

    def _locate(self, findings: list[_Finding]) -> list[Diagnostic]:
        """Report each fault once, in the file that has the text, whatever links lead there."""
        by_file: dict[str, dict[object, Problem]] = {}
        for path, problem in findings:
            problems = by_file.setdefault(self._files.find(path) or path, {})
            problems.setdefault((problem.code, *(problem.place or ()), problem.hint), problem)
        diagnostics = []
        for file, problems in by_file.items():
            content = self._files.read(file)
            diagnostics += locate_problems(printable(file), content, list(problems.values()))
        for diagnostic in diagnostics:
            diagnostic["excerpt"] = reveal_characters(diagnostic["excerpt"])
        return diagnostics
