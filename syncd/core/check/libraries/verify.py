"""Finds the files of a library's copy that are not as they were copied. It needs no network."""

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.core.check.entry import FileProblems, Memo
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.libraries.library import Library
from syncd.core.definitions.libraries.manifest import (
    MANIFEST_FILE,
    Manifest,
    Settings,
    hash_content,
    read_manifest,
)
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.parsed import Summary
from syncd.core.definitions.source import Source
from syncd.core.formats.problems import Place, Problem


def verify_copy(
    copy: Source, memo: Memo, library: Library, digest: str, file_problems: FileProblems
) -> Settings | None:
    """Report each edit, and return how to read the copy. None if that cannot be known."""
    restore = f"`syncd library update {library.name} --restore` puts back what is pinned"

    def report_pin(message: str, hint: str) -> None:
        problem = Problem(Code.LIBRARY_EDITED, message, hint, ("libraries", library.name))
        file_problems.setdefault(CONFIG_FILE, []).append(problem._replace(on_key=True))

    if copy.node(MANIFEST_FILE) is None:
        missing = library.locate(MANIFEST_FILE) if copy.files("") else f"{library.folder}/"
        hint = f"`git add` it, and see that git does not ignore it; if it is gone, {restore}"
        report_pin(f"the library `{library.name}` is pinned, but there is no {missing}", hint)
        return None
    content = copy.read(MANIFEST_FILE)
    manifest = read_manifest(content)
    if manifest is None or hash_content(content) != digest:
        report_pin(f"{library.folder}/ is not the copy that is pinned here", restore)
        return None

    for file, verb in _find_edits(copy, memo, manifest, digest).items():
        if verb == "removed":
            report_pin(f"{library.locate(file)} was removed from the library's copy", restore)
            continue
        message = f"this file was {verb} by hand, in the copy of the library `{library.name}`"
        remedy = f"keep your own version outside {library.folder}/; {restore}"
        problem = Problem(Code.LIBRARY_EDITED, message, remedy, place=Place(1))
        file_problems.setdefault(library.locate(file), []).append(problem)
    return manifest.settings


def _find_edits(copy: Source, memo: Memo, manifest: Manifest, digest: str) -> dict[str, str]:
    """Return what was done to each file that differs. A copy that was seen before is not read."""
    files = copy.files("")
    del files[MANIFEST_FILE]

    def compare() -> Summary:
        edits = {file: "removed" for file in manifest.files if file not in files}
        for file, node in files.items():
            if file not in manifest.files:
                if not is_by_product(file):
                    edits[file] = "added"
            elif node.kind != "file" or hash_content(copy.read(file)) != manifest.files[file]:
                edits[file] = "edited"
        return Summary([], [], edits)

    return dict(memo.recall(hash_values("library", digest, ascii(files)), compare).facts)
