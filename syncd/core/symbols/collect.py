"""Builds the table of symbols from what the validator found in a source."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from syncd.core.check.entry import Entry
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.source import OutsideRepository, Source, Unavailable, resolve
from syncd.core.formats.text import MAX_CASES_BYTES, decode_verbatim
from syncd.core.symbols.model import SymbolFile
from syncd.core.symbols.table import SymbolTable


def build_table(source: Source, entries: Iterable[Entry]) -> SymbolTable:
    return collect_table(partial(read_text, source), entries)


def collect_table(read: Callable[[str], str], entries: Iterable[Entry]) -> SymbolTable:
    """Read the configuration, each definition, and each file of cases."""
    files = [SymbolFile(CONFIG_FILE, "config", "", read(CONFIG_FILE))]
    included = {}
    for entry in entries:
        if entry.is_included:
            included[entry.name] = entry.file
        else:
            files += _list_files(read, entry)
    return SymbolTable(files, included)


def _list_files(read: Callable[[str], str], entry: Entry) -> Iterator[SymbolFile]:
    """Yield a definition's own file, and those of its cases."""
    yield SymbolFile(entry.file, entry.kind, entry.name, read(entry.file))
    for file in list_cases_files(entry):
        kind = "cases" if file.lower().endswith((".yaml", ".yml")) else "rows"
        yield SymbolFile(file, kind, entry.name, read(file), find_tested_path(entry))


def list_cases_files(entry: Entry) -> list[str]:
    return [attachment.file for attachment in entry.attachments if entry.kind == "suite"]


def find_tested_path(suite: Entry) -> str:
    paths = suite.references_to("path")
    return paths[0].name if paths else ""


def read_text(source: Source, file: str) -> str:
    """Return a file's text with its own line ends. What cannot be read has none."""
    try:
        target, node = resolve(source, file)
        if node is None or node.kind != "file":
            return ""
        return decode_verbatim(source.read(target, MAX_CASES_BYTES), "replace")
    except (OutsideRepository, Unavailable, FileNotFoundError):
        return ""
