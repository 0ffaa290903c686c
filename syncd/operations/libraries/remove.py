"""The operation `library remove`."""

from collections.abc import Iterator

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Diagnostic
from syncd.base.replies.libraries import RemovedLibrary
from syncd.base.wording import printable
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.constants import CONFIG_FILE, KINDS
from syncd.core.definitions.diagnostics import locate_problems
from syncd.core.definitions.libraries.pins import find_library, library_folder, split_name
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.paths.calls import restore_written
from syncd.core.definitions.require import list_required_paths
from syncd.core.definitions.source import Source, join_path
from syncd.core.definitions.templates import list_texts
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Problem
from syncd.operations.libraries.edit import open_library_edit
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout

_HINT = "change or remove that, and try again"


def remove_library(checkout: Checkout, name: str) -> RemovedLibrary:
    """Remove a library's copy and its pin. It is refused while anything refers to the library."""
    with open_library_edit(checkout) as edit:
        pin = edit.pins.require(name)
        folder = edit.open_folder(name)
        uses = list(_find_uses(load_catalog(checkout, edit.before), edit.before, name))
        if uses:
            places = [f"{use['file']}:{use['line']} ({use['message']})" for use in uses]
            message = f"the library `{name}` is in use: {', '.join(dict.fromkeys(places))}"
            raise Refusal(Code.LIBRARY_IN_USE, message, _HINT, diagnostics=uses)
        folder.require_no_edits(pin.digest)
        edit.write({name: None})
    return {"name": name, "commit": pin.commit}


def _find_uses(catalog: Catalog, source: Source, library: str) -> Iterator[Diagnostic]:
    for entry in catalog.entries:
        if entry.library == library:
            continue
        uses = [
            (tuple(reference.pointer), reference.name)
            for reference in entry.references
            if _refers_to(reference, library)
        ]
        if not entry.left_out:
            # No reference stands for a script that a command runs.
            written = restore_written(catalog.document(entry))
            uses += _find_mentions(written, library)
        yield from _locate(source, entry.file, entry.target, uses)

    required = list_required_paths(catalog.config)
    uses = [(pointer, path) for pointer, path in required if split_name(path)[0] == library]
    uses += _find_mentions(catalog.config, library)
    yield from _locate(source, CONFIG_FILE, CONFIG_FILE, uses)


def _refers_to(reference: Reference, library: str) -> bool:
    if reference.kind in KINDS:
        return split_name(reference.name)[0] == library
    return find_library([library], join_path(reference.name)) is not None


def _find_mentions(document: object, library: str) -> Iterator[tuple[KeyPath, str]]:
    """Yield each argument of a command, and each of its inputs, that names a library's file."""
    folder = f"{library_folder(library)}/"
    for pointer, text in list_texts(document, ()):
        if folder in text and ("command" in pointer or "inputs" in pointer):
            yield pointer, text


def _locate(
    source: Source, file: str, target: str, uses: list[tuple[KeyPath, str]]
) -> list[Diagnostic]:
    if not uses:
        return []
    problems = [
        Problem(Code.LIBRARY_IN_USE, name, _HINT, pointer) for pointer, name in dict(uses).items()
    ]
    return locate_problems(printable(file), source.read(target), problems)
