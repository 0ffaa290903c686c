"""The operations that list and search definitions."""

import os
from pathlib import PurePath
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.core import Match
from syncd.core.definitions.constants import KINDS
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_kind, require_positive
from syncd.repo.ranking import score_definitions
from syncd.storage.index.definitions import search
from syncd.storage.index.definitions.applying import list_applying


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
    text: str = "",
    *,
    file: str | None = None,
    kind: str | None = None,
    limit: int = 20,
    offset: int = 0,
    worktree: bool = False,
    as_agent: bool = False,
) -> list[Match]:
    """Search names, keywords, descriptions and instructions. The best match is first.

    With `file`, only the directives that apply to it count, and `text` may be left out. It is an
    absolute path or one from the top of the repository, and need not exist.
    """
    require_positive("limit", limit)
    require_positive("offset", offset, least=0)
    if file is None and not text.strip():
        hint = Hint("give a word or two, or ", Option("file", "PATH"))
        raise UsageError(Code.EMPTY_SEARCH, "there is nothing to search for", hint)
    kind = read_kind(kind) if kind else None
    definitions = checkout.definitions(worktree)
    database = definitions.database

    among = None
    if file is not None:
        applying = list_applying(database, _make_relative(checkout.location.top, file))
        applying = [match for match in applying if kind in (None, match["kind"])]
        if not text.strip():
            if not as_agent:  # An agent gets `next_offset`.
                _warn_of_more(checkout, len(applying), offset + limit)
            return applying[offset : offset + limit]
        among = search.list_ids_of_directives(database, [match["name"] for match in applying])
    elif kind:
        among = search.list_ids_of_kind(database, kind)

    scores = score_definitions(checkout, definitions, text, among)
    manual_only = search.list_manual_only(database)
    if as_agent:
        scores = {row_id: score for row_id, score in scores.items() if row_id not in manual_only}
    matches = search.list_best(database, scores, offset + limit)[offset:]
    _mark_manual_only(matches, set(manual_only.values()))
    return matches


def _warn_of_more(checkout: Checkout, total: int, last_shown: int) -> None:
    if total > last_shown:
        count = f"{total:,} directives apply; to see all, give "
        checkout.warn(Hint(count, Option("limit", total)))


def _mark_manual_only(matches: list[Match], manual_names: set[str]) -> None:
    for match in matches:
        if match["kind"] == "directive" and match["name"] in manual_names:
            match["manual_only"] = True


def _make_relative(top: str, file: str) -> str:
    """Return a file's path from the top of the worktree."""
    hint = "name a file in the repository; it need not exist"
    if not file or "\0" in file:
        raise UsageError(Code.BAD_VALUE, f"{file!r} cannot name a file", hint)
    path = PurePath(os.path.normpath(os.path.join(top, file)))
    if os.path.isdir(path):
        raise UsageError(Code.BAD_VALUE, f"{path} is a folder", hint)
    # The way to the worktree may go through links. From its top on, none is followed.
    for folder in reversed(path.parents):
        if os.path.realpath(folder) == os.path.realpath(top):
            return path.relative_to(folder).as_posix()
    raise UsageError(Code.BAD_VALUE, f"{path} is outside the repository", hint)
