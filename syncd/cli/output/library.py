"""Renders libraries, and what adding or updating one does."""

from collections.abc import Iterator

from syncd.base.replies.libraries import CopiedLibrary, Library, LibraryUpdate
from syncd.base.wording import counted, some
from syncd.cli.output.diagnostics import render_diagnostic
from syncd.cli.output.review import render_changes, render_section
from syncd.cli.output.tables import render_table
from syncd.cli.output.trust import render_requests
from syncd.core.render.changes import describe_weakening

_NONE = "There are no libraries. `syncd library add URL --as NAME` adds one."
_COMMIT = "Commit .syncd.yaml and libraries/ to use it."


def render_added(update: LibraryUpdate) -> Iterator[str]:
    (library,) = update["libraries"]
    verb = "Added" if update["written"] else "Would add"
    counts = [counted(number, kind) for kind, number in sorted(library["definitions"].items())]
    yield f"{verb} {library['name']}, from {library['url']} at {library['commit'][:10]}."
    yield f"libraries/{library['name']}/ has {', '.join(counts) or 'nothing that can be used'}."
    yield from _render_consequences(update)
    yield f"\n{_COMMIT}" if update["written"] else "\nNothing was written."


def render_effects(update: LibraryUpdate) -> Iterator[str]:
    """Render what an update is about to do."""
    yield from map(_describe_move, update["libraries"])
    if any(library["changed"] for library in update["libraries"]):
        if not update["changes"]:
            yield "No definition changes in meaning."
        yield from render_changes(update["changes"])
        yield from _render_consequences(update)


def render_outcome(update: LibraryUpdate) -> Iterator[str]:
    for library in update["libraries"]:
        if library["saved_edits"]:
            yield f"\nYour edits to {library['name']} are kept in {library['saved_edits']}"
    if not update["libraries"]:
        yield _NONE
    elif update["written"]:
        yield f"\nWritten. {_COMMIT}"
    elif any(library["changed"] for library in update["libraries"]):
        yield "\nNothing was written."


def render_libraries(libraries: list[Library]) -> Iterator[str]:
    if not libraries:
        yield _NONE
        return
    yield from render_table([_build_row(library) for library in libraries])
    for library in libraries:
        if library["reason"]:
            yield f"Could not tell whether {library['name']} is behind: {library['reason']}"
        if library["edited"]:
            yield f"The copy of {library['name']} was edited by hand: {some(library['edited'])}"
    if any(library["status"] == "behind" for library in libraries):
        yield "`syncd library update --dry-run` says what an update would do."


def _build_row(library: Library) -> dict[str, str]:
    return {
        "library": library["name"],
        "status": library["status"],
        "commit": library["commit"][:10],
        "follows": library["rev"] or "HEAD",
        "url": library["url"],
    }


def _describe_move(library: CopiedLibrary) -> str:
    name = library["name"]
    commit = library["commit"][:10]
    previous = str(library["previous"])[:10]
    if not library["changed"]:
        return f"{name} is up to date, at {commit}."
    if previous == commit:
        return f"{name} stays at {commit}, and is written again."
    return f"{name} moves from {previous} to {commit}."


def _render_consequences(update: LibraryUpdate) -> Iterator[str]:
    yield from render_section("Weakened", map(describe_weakening, update["weakened"]))
    if update["broken_paths"]:
        yield f"\nYour paths that no longer prove: {', '.join(update['broken_paths'])}"
    for diagnostic in update["diagnostics"]:
        yield ""
        yield from render_diagnostic(diagnostic)
    if update["stale"]:
        yield f"\nSuites that go stale: {', '.join(update['stale'])}"
    if update["approvals"]:
        yield "\nTo approve with `syncd trust`:"
        yield from (f"  {line}" for line in render_requests(update["approvals"]))
    for library in update["libraries"]:
        if library["changed"]:
            yield from render_section(f"Left out of {library['name']}", library["left_out"])
