"""The operations that list and search definitions."""

from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.core import Match
from syncd.core.definitions.constants import KINDS
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_kind, require_positive
from syncd.storage.index.definitions import search


def list_kind(checkout: Checkout, kind: str, *, worktree: bool = False) -> list[dict[str, Any]]:
    """List the directives, paths, chains, helpers, suites, automations, projects or walks."""
    kind = read_kind(kind, (*KINDS, "chain", "automation", "project", "walk"))
    if kind == "project":
        return checkout.records().list_projects()
    if kind == "walk":
        return checkout.records().list_walks()
    if kind == "automation":
        from syncd.triggers.automations import list_automations

        return [dict(automation) for automation in list_automations(checkout, worktree=worktree)]

    definitions = checkout.definitions(worktree)
    if kind == "chain":
        paths = definitions.of_kind("path")
        return [dict(match) for match in paths if definitions.is_chain(match["name"])]
    return [dict(match) for match in definitions.of_kind(kind)]


def find(
    checkout: Checkout,
    text: str,
    *,
    kind: str | None = None,
    limit: int = 20,
    offset: int = 0,
    worktree: bool = False,
) -> list[Match]:
    """Search names, keywords, descriptions and instructions. The best match is first."""
    require_positive("limit", limit)
    require_positive("offset", offset, least=0)
    if not text.strip():
        raise UsageError(Code.EMPTY_SEARCH, "there is nothing to search for", "give a word or two")
    database = checkout.definitions(worktree).database
    among = search.list_ids_of_kind(database, read_kind(kind)) if kind else None
    scores = search.score_words(database, text, among) or search.score_inside_words(database, text)
    best = max(scores.values(), default=1)
    for row_id, exactness in search.score_exact(database, text).items():
        scores[row_id] = scores.get(row_id, 0) + best * exactness
    if among is not None:
        scores = {row_id: score for row_id, score in scores.items() if row_id in among}
    return search.list_best(database, scores, offset + limit)[offset:]
