"""A revision's definitions and files, and the approval that running any of them needs."""

import contextlib
import threading
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import did_you_mean
from syncd.core.definitions.chains.build import gates_of
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.source import Source
from syncd.effects.runtime import Runtime
from syncd.effects.secrets import Masker
from syncd.effects.trust import Grant, Trust
from syncd.evals.suite import Suite
from syncd.gates.run import commands_of
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import split_kind
from syncd.repo.revision import Revision
from syncd.storage.git import sources

if TYPE_CHECKING:
    from syncd.core.check.catalog import Catalog


def load_revision(checkout: Checkout, rev: str | None, lasting: bool = False) -> Revision:
    """Of the work tree, or of a revision. A `lasting` one does not read from the index, which follows HEAD."""
    commit = (
        checkout.store.head().commit
        if rev in (None, "HEAD")
        else sources.commit_named(checkout.store, str(rev))
    )
    if rev is None or (commit == checkout.store.head().commit and not lasting):
        definitions = checkout.definitions(worktree=rev is None)
        if rev is None or definitions.commit == commit:
            return _indexed(checkout, rev is None)
    from syncd.repo.check import catalog_of

    source = sources.Committed(checkout.store, commit)
    return revision_from_catalog(catalog_of(checkout, source), source, commit)


def load_revision_quietly(checkout: Checkout, rev: str | None, lasting: bool = False) -> Revision:
    """For a revision that the user did not ask about, so that its faults are not warned of."""
    warnings = list(checkout.warnings)
    try:
        return load_revision(checkout, rev, lasting)
    finally:
        checkout.warnings = warnings


def revision_from_catalog(catalog: "Catalog", source: Source, commit: str | None) -> Revision:
    return Revision(
        catalog.config,
        source,
        commit,
        False,
        lambda kind: [name for name, entry in catalog.names[kind].items() if not entry.left_out],
        lambda kind, name: catalog.document(catalog.names[kind][name]),
        lambda kind: {
            name: entry.left_out for name, entry in catalog.names[kind].items() if entry.left_out
        },
    )


def _indexed(checkout: Checkout, is_work_tree: bool) -> Revision:
    definitions = checkout.indexed(is_work_tree)

    def document(kind: str, name: str) -> Document:
        if (found := definitions.document(kind, name)) is None:
            raise Refusal(Code.NOT_FOUND, f"the {kind} `{name}` was removed just now", "try again")
        return found

    return Revision(
        definitions.config or {},
        definitions.source(),
        definitions.commit,
        is_work_tree,
        definitions.names,
        document,
        lambda kind: {
            row["name"]: row["reason"] for row in definitions.left_out() if row["kind"] == kind
        },
    )


def require_configured(library: Revision, rev: str | None) -> None:
    if library.source.node(CONFIG_FILE) is None:
        hint = "run `syncd init`" if rev is None else "name one that has it"
        raise Refusal(Code.NOT_INITIALISED, f"{rev or 'the work tree'} has no {CONFIG_FILE}", hint)


def suite_name(typed: str, known: list[str]) -> str:
    name = split_kind(typed, ("suite",))[1]
    if name not in known:
        hint = did_you_mean(
            name.rpartition("/")[2].partition(".")[0],
            known,
            "`syncd list suites` shows what there is",
        )
        raise Refusal(Code.NOT_FOUND, f"there is no suite `{name}`", hint)
    return name


def suite_in(library: Revision, name: str) -> Suite:
    if why := library.broken("suite").get(name):
        command = (
            "syncd check"
            if library.is_work_tree
            else f"syncd check --rev {(library.commit or 'HEAD')[:10]}"
        )
        raise Refusal(
            Code.BROKEN_DEFINITION,
            f"the suite {name} cannot run: {why}",
            f"`{command}` shows what to mend",
        )
    return Suite(library, name)


def runnable_suite(library: Revision, name: str) -> Suite | None:
    with contextlib.suppress(Refusal):
        return Suite(library, name) if name in library.names("suite") else None
    return None


def is_runnable(helper: Document) -> bool:
    return "run" in helper and helper.get("implementation_status") == "approved"


def grants_of(library: Revision) -> Iterator[tuple[str, Grant]]:
    """Every command and endpoint that a revision names, with what names it."""
    for name in library.config.get("models", {}):
        yield f"model:{name}", library.model(name).grant
    for name in library.names("helper"):
        helper = library.document("helper", name)
        if is_runnable(helper):
            yield f"helper:{name}", library.helper_grant(helper["run"])
    for name in library.names("path"):
        for gate in gates_of(
            name, library.document("path", name), partial(library.document, "directive")
        ):
            yield from ((f"path:{name}", command) for command in commands_of(gate))
    for name in library.names("suite"):
        if suite := runnable_suite(library, name):
            yield from ((f"suite:{name}", grant) for grant in suite.grants())


def trust_of(checkout: Checkout) -> Trust:
    return Trust(
        checkout.location,
        lambda rev: [grant for _, grant in grants_of(load_revision(checkout, rev))],
    )


def world_of(checkout: Checkout, library: Revision) -> Runtime:
    return Runtime(trust_of(checkout), Masker(library.config), threading.Event())
