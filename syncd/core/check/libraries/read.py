"""Reads a library's definitions as its own repository would, and gives them their names here."""

from typing import NamedTuple

import msgspec

from syncd.base.canonical import hash_values
from syncd.core.check.documents import Documents
from syncd.core.check.entry import Entry, FileProblems, Memo
from syncd.core.check.included_entries import IncludedEntries
from syncd.core.check.included_files import IncludedFiles, IncludeSearch
from syncd.core.check.libraries.verify import verify_copy
from syncd.core.check.read_entries import EntryReader
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.libraries.folder import FolderSource
from syncd.core.definitions.libraries.library import Library
from syncd.core.definitions.libraries.manifest import Settings
from syncd.core.definitions.libraries.pins import library_folder
from syncd.core.definitions.source import Source


class ReadLibrary(NamedTuple):
    library: Library
    entries: list[Entry]


def read_library(
    source: Source, memo: Memo, name: str, pin: Document, file_problems: FileProblems
) -> ReadLibrary:
    """Read one copy. What is wrong with its files goes into `file_problems`."""
    copy = FolderSource(source, library_folder(name))
    files = copy.files("")
    library = Library(name, files)
    settings = verify_copy(copy, memo, library, pin["digest"], file_problems)
    if settings is None:
        return ReadLibrary(library, [])

    own_problems: FileProblems = {}
    entries = read_own_entries(copy, memo, settings, own_problems)
    library = Library(name, files, {entry.name for entry in entries})
    own_problems.pop(CONFIG_FILE, None)  # They are about settings that the copy has no file for.
    for file, problems in own_problems.items():
        file_problems.setdefault(library.locate(file), []).extend(problems)
    # What is rewritten depends on which files and definitions there are.
    salt = hash_values(name, ascii([*files, *(entry.name for entry in entries)]))
    return ReadLibrary(library, [_adopt_entry(entry, library, salt) for entry in entries])


def read_own_entries(
    source: Source, memo: Memo, settings: Settings, file_problems: FileProblems
) -> list[Entry]:
    """Read a library's definitions under the names and paths that they have at home."""
    layout = Layout(msgspec.to_builtins(settings))
    entries = EntryReader(source, memo, layout, Documents(source), file_problems).read_all()
    if layout.inclusion is None:
        return entries
    found = source.find(IncludeSearch(layout.inclusion, memo))
    included = IncludedEntries(source, memo, entries, file_problems)
    included.add(IncludedFiles(source, layout.inclusion, file_problems).collect(found))
    return entries + included.entries


def _adopt_entry(entry: Entry, library: Library, salt: str) -> Entry:
    """Give an entry the names that it has in the repository that uses its library."""
    entry.library = library.name
    entry.name = library.qualify(entry.name)
    entry.is_user = False
    entry.file = library.locate(entry.file)
    entry.target = library.locate(entry.target)
    entry.key = hash_values(salt, entry.key)
    entry.copies = tuple(map(library.locate, entry.copies))
    entry.problems = [problem for problem in entry.problems if problem.severity == "error"]
    entry.references = [
        library.rewrite_reference(reference)
        for reference in entry.references
        if reference.kind != "glob"
    ]
    entry.attachments = tuple(
        attachment._replace(
            reference=library.rewrite_reference(attachment.reference),
            file=library.locate(attachment.file),
        )
        for attachment in entry.attachments
    )
    return entry
