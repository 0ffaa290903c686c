"""What other copies of libraries would do to this repository, worked out as a review does."""

from collections import Counter
from collections.abc import Iterator, Mapping

from syncd.base.replies.libraries import CopiedLibrary, LibraryUpdate
from syncd.base.replies.reviews import Weakening
from syncd.base.wording import some
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.diff.revisions import RevisionDiff
from syncd.core.formats.problems import has_error
from syncd.effects.secrets import Masker
from syncd.evals.load import find_runnable_suite
from syncd.operations.libraries.edit import LibraryEdit
from syncd.operations.libraries.fetch import Fetched, refuse_library, require_sound
from syncd.operations.trust import list_new_requests
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import revision_from_catalog
from syncd.review.indirect_weakening import find_suite_weakenings, list_weakened_gates


def predict_effects(
    checkout: Checkout, edit: LibraryEdit, wanted: Mapping[str, Fetched]
) -> LibraryUpdate:
    after = edit.preview(wanted)
    old_catalog = load_catalog(checkout, edit.before)
    new_catalog = load_catalog(checkout, after)
    for name, fetched in wanted.items():
        _require_usable(new_catalog, name, fetched)
    old = revision_from_catalog(checkout, old_catalog, edit.before, None)
    new = revision_from_catalog(checkout, new_catalog, after, None)
    diff = RevisionDiff(old_catalog, new_catalog)
    stale, weakened_suites = _compare_suites(old, new, diff)
    mask = Masker(new_catalog.config)
    return {
        "libraries": [
            _describe_copy(edit, name, fetched, new_catalog) for name, fetched in wanted.items()
        ],
        # The pins are all that changes in the configuration, and `libraries` has those.
        "changes": mask.throughout([item for item in diff.changes if item["kind"] != "config"]),
        "weakened": mask.throughout(
            [
                *(item for item in diff.weakened if item["kind"] != "config"),
                *weakened_suites,
                *list_weakened_gates(old, new, diff),
            ]
        ),
        "broken_paths": sorted(_find_faulty_paths(new_catalog) - _find_faulty_paths(old_catalog)),
        "diagnostics": diff.new_diagnostics(),
        "stale": stale,
        "approvals": list_new_requests(checkout, old, new),
        "written": False,
    }


def _require_usable(catalog: Catalog, name: str, fetched: Fetched) -> None:
    """Refuse a library whose own definitions do not check, or do not prove."""
    label = f"{fetched.url} at {fetched.commit[:10]}"
    entries = [entry for entry in catalog.entries if entry.library == name]
    if not entries:
        hint = "a library needs a .syncd.yaml with definitions, or folders with a SKILL.md"
        raise refuse_library(label, "it has no definition and no skill", hint)
    broken = {entry.file for entry in entries if has_error(entry.problems)}
    if broken:
        require_sound(label, [found for found in catalog.diagnostics() if found["file"] in broken])


def _describe_copy(
    edit: LibraryEdit, name: str, fetched: Fetched, catalog: Catalog
) -> CopiedLibrary:
    entries = [entry for entry in catalog.entries if entry.library == name]
    pin = edit.pins.by_name.get(name)
    return {
        "name": name,
        "url": fetched.url,
        "rev": fetched.rev,
        "commit": fetched.commit,
        "previous": pin.commit if pin else None,
        "changed": True,
        "files": len(fetched.copy.files),
        "definitions": dict(Counter(entry.kind for entry in entries if not entry.left_out)),
        "left_out": [*fetched.left_out, *_list_unserved(catalog, entries)],
        "saved_edits": None,
    }


def _list_unserved(catalog: Catalog, entries: list[Entry]) -> Iterator[str]:
    triggered = []
    for entry in entries:
        if entry.left_out:
            yield f"the {entry.kind} {entry.name}: {entry.left_out}"
        elif entry.kind == "directive" and "trigger" in catalog.document(entry):
            triggered.append(entry.name)
    if triggered:
        yield f"its triggers, which are not active: {some(triggered)}"


def _find_faulty_paths(catalog: Catalog) -> set[str]:
    """Return the repository's own paths that do not prove, or that call one which does not."""
    own = [path for path in catalog.names["path"].values() if not path.library]
    found = {path.name for path in own if path.left_out or has_error(path.problems)}
    faulty: set[str] = set()
    while found:
        faulty |= found
        callers = {path.name for path in own for call in path.calls if call.name in found}
        found = callers - faulty
    return faulty


def _compare_suites(
    old: Revision, new: Revision, diff: RevisionDiff
) -> tuple[list[str], list[Weakening]]:
    """Return the suites whose results would no longer count, and how any are weakened."""
    stale = []
    weakened = []
    for name in sorted(new.names("suite")):
        before = find_runnable_suite(old, diff.former.get(("suite", name), name))
        after = find_runnable_suite(new, name)
        if before is None or after is None:
            continue
        if before.content != after.content:
            stale.append(name)
        for text in find_suite_weakenings(before, after):
            weakened.append(Weakening(kind="suite", name=name, text=text, diff=None))
    return stale, weakened
