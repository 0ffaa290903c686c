"""Draw a path or a chain as steps and edges, with the project's place on it."""

from syncd.base.hints import Call, Hint
from syncd.base.replies.graphs import Graph
from syncd.chains.graph import draw_chain
from syncd.chains.status import split_contract
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import list_helper_names
from syncd.core.engine.graph import build_graph
from syncd.core.engine.trigger_path import generate_path
from syncd.operations.target import is_chain
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_path, read_path_or_chain
from syncd.storage.index.definitions.queries import Definitions


def graph(
    checkout: Checkout, path: str, *, project: str | None = None, worktree: bool = False
) -> Graph:
    """Return a path's steps and edges, and where the project stands on it."""
    definitions = checkout.definitions(worktree)
    name, _ = split_contract(path)
    if not (definitions.is_chain(name) or is_chain(checkout, name)):
        return _draw_path(checkout, definitions, path, project)
    if worktree:
        return build_graph(*read_path_or_chain(definitions, name), {})
    return draw_chain(checkout, name)


def _draw_path(
    checkout: Checkout, definitions: Definitions, path: str, named_project: str | None
) -> Graph:
    project = checkout.project(named_project)
    name, document, directives = load_path_documents(definitions, path)
    latest = checkout.records().latest_record(project)
    if latest is None and named_project is not None:
        warning = f"the project `{project}` has no records; "
        checkout.warn(Hint(warning, Call("list", "projects"), " shows those that do"))

    walk = latest.walk if latest else None
    if walk and walk.path != name:
        walk = None
    is_firing = "firing" in document
    if walk and walk.step and not is_firing and walk.snapshot != definitions.path_snapshot(name):
        checkout.warn(
            f"the walk at {walk.step} is pinned to another version of {name} than the one drawn"
        )

    drawn = build_graph(name, document, directives, walk.step_statuses if walk else {})
    drawn["project"] = project
    if walk:
        drawn["status"] = walk.status
        drawn["step"] = walk.step
    return drawn


def load_path_documents(
    definitions: Definitions, name: str
) -> tuple[str, Document, dict[str, Document]]:
    """Load a path with its directives. A directive with a trigger has a path generated for it."""
    directive = definitions.document("directive", name) or {}
    if "trigger" not in directive or definitions.document("path", name):
        return read_path(definitions, name)
    helpers = {
        helper: definitions.document("helper", helper) or {}
        for helper in list_helper_names(directive)
    }
    return name, *generate_path(name, directive, helpers)
