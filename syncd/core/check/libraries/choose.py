"""Chooses which files of another repository make up its library."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from syncd.base.replies.core import Diagnostic
from syncd.base.wording import printable
from syncd.core.check.documents import Documents
from syncd.core.check.entry import Entry, FileProblems, Memo
from syncd.core.check.libraries.read import read_own_entries
from syncd.core.check.read_entries import read_config_file
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.diagnostics import locate_problems
from syncd.core.definitions.documents import Document, select_text
from syncd.core.definitions.libraries.commands import list_command_uses
from syncd.core.definitions.libraries.manifest import Settings
from syncd.core.definitions.libraries.pins import exclude_libraries
from syncd.core.definitions.source import OutsideRepository, Source, join_path, resolve
from syncd.core.definitions.suites.fixtures import find_fixture, find_input_files
from syncd.core.formats.problems import has_error

_SKILLS_ALONE = Settings(include=("SKILL.md",), ignore=("*",))
_LICENCE = re.compile(r"(?:LICEN[CS]E|COPYING|NOTICE)[^/]*", re.IGNORECASE)


class Chosen(NamedTuple):
    settings: Settings
    files: list[str]  # As the definitions name them, which may be through links.
    problems: list[Diagnostic]  # Of single files. Only a catalog checks them against each other.
    config: Document  # The repository's own settings, of which few are taken.


def choose_files(source: Source, memo: Memo) -> Chosen:
    """List the definitions of a repository, the files that they name, and its licence."""
    file_problems: FileProblems = {}
    config: Document = {}
    settings = _SKILLS_ALONE
    if source.node(CONFIG_FILE):
        config, _ = read_config_file(source, file_problems)
        settings = _take_settings(config)

    entries = read_own_entries(source, memo, settings, file_problems)
    documents = Documents(source)
    files = {file for entry in entries for file in _list_named_files(source, documents, entry)}
    if files:
        files.update(source.find(_LicenceSearch()))
    for entry in entries:
        file_problems.setdefault(entry.file, []).extend(entry.problems)
    return Chosen(settings, sorted(files), _locate_all(source, file_problems), config)


def _take_settings(config: Document) -> Settings:
    include = config.get("include", [])
    if include:
        include = [*include, *exclude_libraries(config.get("libraries", ()))]
    return Settings(config.get("root", "."), tuple(include), tuple(config.get("ignore", ())))


def _list_named_files(source: Source, documents: Documents, entry: Entry) -> Iterator[str]:
    yield entry.file
    for attachment in entry.attachments:
        yield attachment.path
        yield from (join_path(attachment.reference.name, name) for name in attachment.others)
    if entry.left_out or has_error(entry.problems):
        return

    references = list(entry.references)
    parts = [documents.load_written(entry)]
    if entry.kind == "suite":
        for attachment, parsed in zip(entry.attachments, documents.parse_cases(entry), strict=True):
            references += parsed.summary.references
            parts.append({"cases": parsed.cases})
            for _, name in select_text(parsed.cases, "*.files.*"):
                fixture = find_fixture(source, name, attachment.reference.name)
                yield from (path for path, _ in fixture.values())
    for reference in references:
        if reference.kind == "input":
            yield from find_input_files(source, reference.name)
    for part in parts:
        for use in list_command_uses(part):
            words = [*use.list_scripts(), *use.list_rooted_files()]
            yield from (join_path(word) for word in words if _is_script(source, word))


def _is_script(source: Source, word: str) -> bool:
    """A link that leads out counts, so that it is refused and not taken for the user's file."""
    try:
        _, node = resolve(source, word)
    except OutsideRepository:
        return source.node(join_path(word)) is not None
    return node is not None and node.kind == "file"


def _locate_all(source: Source, file_problems: FileProblems) -> list[Diagnostic]:
    diagnostics = []
    for file, problems in sorted(file_problems.items()):
        if problems:
            diagnostics += locate_problems(printable(file), source.read(file), problems)
    return diagnostics


class _LicenceSearch:
    """Most licences ask to be passed on with a copy."""

    def enters(self, folder: str) -> bool:
        return False

    def takes(self, path: str, *, is_file: bool) -> bool:
        return is_file and _LICENCE.fullmatch(path) is not None

    def recall(self, folder: str, tree: str, search: Callable[[], list[str]]) -> list[str]:
        return search()
