"""A path as steps and edges, with the project's place on it."""

from syncd.base.replies.graphs import Graph
from syncd.chains.graph import draw_chain
from syncd.chains.status import names_a_chain, split_contract
from syncd.core.definitions.paths.build import helpers_named
from syncd.core.definitions.paths.model import Document
from syncd.core.engine.graph import graph_of
from syncd.core.engine.trigger_path import generated_path
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import any_path_documents, path_documents
from syncd.storage.index.definitions.queries import Definitions
from syncd.walks.position import step_statuses


def graph(
    checkout: Checkout, path: str, *, project: str | None = None, worktree: bool = False
) -> Graph:
    """A path's steps and edges, and where the project stands on it."""
    is_named = project is not None
    if checkout.definitions(worktree).is_chain(name := split_contract(path)[0]) or names_a_chain(
        checkout, name
    ):
        if worktree:
            return graph_of(*any_path_documents(checkout.definitions(worktree), name), {})
        return draw_chain(checkout, name)
    definitions, project = checkout.definitions(worktree), checkout.project(project)
    name, document, directives = _fired_path(definitions, path) or path_documents(definitions, path)
    head = checkout.records().head(project)
    if is_named and head is None:
        checkout.warn(
            f"the project `{project}` has no records; `syncd list projects` shows those that do"
        )
    walk = head["walk"] if head and head["walk"] and head["walk"]["path"] == name else {}
    if (
        walk.get("step")
        and "firing" not in document
        and walk["snapshot"] != definitions.snapshot_of(name)
    ):
        checkout.warn(
            f"the walk at {walk['step']} is pinned to another version of {name} than the one drawn"
        )
    drawn = graph_of(name, document, directives, step_statuses(walk))
    drawn["project"], drawn["status"], drawn["step"] = project, walk.get("status"), walk.get("step")
    return drawn


def _fired_path(
    definitions: Definitions, name: str
) -> tuple[str, Document, dict[str, Document]] | None:
    directive = definitions.document("directive", name) or {}
    if "trigger" not in directive or definitions.document("path", name):
        return None
    helpers = {one: definitions.document("helper", one) or {} for one in helpers_named(directive)}
    return name, *generated_path(name, directive, helpers)


graph_of_chain = draw_chain  # RENAMED
