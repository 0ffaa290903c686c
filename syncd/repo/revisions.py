"""Loads a revision's definitions and files, and sets up what running any of them needs."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Run
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.source import Source
from syncd.effects.runtime import Runtime
from syncd.effects.secrets import Masker
from syncd.effects.trust import Grant, Trust
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.storage.git import sources
from syncd.storage.index.definitions.queries import Definitions

if TYPE_CHECKING:
    from syncd.core.check.catalog import Catalog


def load_revision(checkout: Checkout, rev: str | None, lasting: bool = False) -> Revision:
    """Load a revision, or the work tree if `rev` is None.

    HEAD is read from the index, which follows it. A `lasting` revision must outlive a commit, so
    it is parsed from git.
    """
    if rev is None:
        return _read_from_index(checkout, checkout.definitions(worktree=True))
    head = checkout.store.head().commit
    commit = head if rev == "HEAD" else sources.resolve_commit(checkout.store, rev)
    if commit == head and not lasting:
        definitions = checkout.definitions()
        if definitions.commit == commit:
            return _read_from_index(checkout, definitions)

    from syncd.repo.check import load_catalog

    source = sources.Committed(checkout.store, commit)
    return revision_from_catalog(checkout, load_catalog(checkout, source), source, commit)


def load_revision_quietly(checkout: Checkout, rev: str | None, lasting: bool = False) -> Revision:
    """Load a revision that the user did not ask about, without warning of its faults."""
    with checkout.without_warnings():
        return load_revision(checkout, rev, lasting=lasting)


def revision_from_catalog(
    checkout: Checkout, catalog: "Catalog", source: Source, commit: str | None
) -> Revision:
    def list_names(kind: str) -> list[str]:
        return [name for name, entry in catalog.names[kind].items() if not entry.left_out]

    def read_document(kind: str, name: str) -> Document:
        return catalog.document(catalog.names[kind][name])

    def list_broken(kind: str) -> dict[str, str]:
        entries = catalog.names[kind]
        return {name: entry.left_out for name, entry in entries.items() if entry.left_out}

    return Revision(
        config=catalog.config,
        source=source,
        commit=commit,
        is_work_tree=False,
        names=list_names,
        document=read_document,
        broken=list_broken,
        load_measured=partial(_load_measured, checkout),
        build_agent_subject=partial(checkout.build_agent_subject, checkout),
    )


def _read_from_index(checkout: Checkout, definitions: Definitions) -> Revision:
    def read_document(kind: str, name: str) -> Document:
        document = definitions.document(kind, name)
        if document is None:
            raise Refusal(Code.NOT_FOUND, f"the {kind} `{name}` was removed just now", "try again")
        return document

    def list_broken(kind: str) -> dict[str, str]:
        return {row["name"]: row["reason"] for row in definitions.left_out() if row["kind"] == kind}

    return Revision(
        config=definitions.config or {},
        source=definitions.source(),
        commit=definitions.commit,
        is_work_tree=definitions.from_work_tree,
        names=definitions.names,
        document=read_document,
        broken=list_broken,
        load_measured=partial(_load_measured, checkout),
        build_agent_subject=partial(checkout.build_agent_subject, checkout),
    )


def _load_measured(checkout: Checkout, generations: Iterable[str]) -> list[Revision]:
    from syncd.storage.index.evals.queries import Logbook

    revisions = []
    for commit in Logbook(checkout.records().database).find_commits_by_first_rules(generations):
        with suppress(UsageError):  # This clone may lack the commit, as after a squash.
            revisions.append(load_revision_quietly(checkout, commit))
    return revisions


def require_configured(revision: Revision, rev: str | None) -> None:
    if revision.source.node(CONFIG_FILE) is None:
        hint = Hint(Run("init")) if rev is None else "name one that has it"
        raise Refusal(Code.NOT_INITIALISED, f"{rev or 'the work tree'} has no {CONFIG_FILE}", hint)


def is_runnable(helper: Document) -> bool:
    return "run" in helper and helper.get("implementation_status") == "approved"


def open_trust(checkout: Checkout) -> Trust:
    """Open the commands and endpoints that this clone's user has approved."""

    def list_grants(rev: str) -> list[Grant]:
        return list(checkout.list_grants(load_revision(checkout, rev)))

    return Trust(checkout.location, list_grants)


def build_runtime(checkout: Checkout, revision: Revision) -> Runtime:
    return Runtime(open_trust(checkout), Masker(revision.config), threading.Event())
