"""Validates the work tree, the staging area or a revision."""

import os
from collections import Counter

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Findings
from syncd.base.wording import some
from syncd.core.check.catalog import Catalog
from syncd.core.check.read_set import Inputs
from syncd.core.definitions.layout import CONFIG_FILE, Layout
from syncd.core.definitions.paths.model import KINDS
from syncd.core.definitions.source import Source
from syncd.repo.checkout import Checkout
from syncd.storage.git import sources
from syncd.storage.git.diffs import ignored


def check(checkout: Checkout, *, staged: bool = False, rev: str | None = None) -> Findings:
    """Every diagnostic of the work tree, of what is staged, or of a revision."""
    if staged and rev is not None:
        raise UsageError(
            Code.USAGE, "--staged and --rev each name what to check", "give one of them"
        )
    if staged:
        source = _staged(checkout)
    else:
        source = (
            sources.work_tree(checkout.store)
            if rev is None
            else sources.revision(checkout.store, rev)
        )
    catalog = catalog_of(checkout, source)
    # Hooks are shared by all branches, and one that does not use syncd must still be able to commit.
    if not catalog.is_configured and not staged:
        hint = (
            "run `syncd init`, and see that git does not ignore the file"
            if rev is None
            else "name one that has it"
        )
        if source.node(".syncd.yml"):
            hint = f"rename .syncd.yml to {CONFIG_FILE}"
        raise Refusal(Code.NOT_INITIALISED, f"{rev or 'the work tree'} has no {CONFIG_FILE}", hint)
    if not catalog.is_configured and sources.Committed(
        checkout.store, checkout.store.head().commit
    ).node(CONFIG_FILE):
        checkout.warn(f"this commit removes {CONFIG_FILE}, so nothing will be served or checked")
    findings = findings_of(catalog)
    if rev is None and any(one["code"] == "unknown-reference" for one in findings["diagnostics"]):
        warn_of_ignored(checkout, catalog.layout)
    return findings


def warn_of_ignored(checkout: Checkout, layout: Layout) -> None:
    if files := [
        file for file in ignored(checkout.location, layout.folders()) if layout.slot(file)
    ]:
        checkout.warn(
            f"git ignores {some(files, 3)}, and so does syncd; mend .gitignore, or use `git add --force`"
        )


def check_inputs(checkout: Checkout) -> Inputs:
    """The files and folders that a check of the work tree depends on."""
    return catalog_of(checkout, sources.work_tree(checkout.store)).inputs


def catalog_of(checkout: Checkout, source: Source) -> Catalog:
    with checkout.memo.in_use() as memo:
        return Catalog(source, memo)


def work_tree_to_edit(checkout: Checkout) -> Source:
    """With an ignored configuration there would seem to be no definitions, and their names would be used again."""
    return sources.with_file_from_disk(
        checkout.store, sources.work_tree(checkout.store), CONFIG_FILE
    )


def findings_of(catalog: Catalog) -> Findings:
    diagnostics = catalog.diagnostics()
    errors = sum(found["severity"] == "error" for found in diagnostics)
    checked = dict.fromkeys(KINDS, 0) | Counter(entry.kind for entry in catalog.entries)
    return {
        "diagnostics": diagnostics,
        "errors": errors,
        "warnings": len(diagnostics) - errors,
        "checked": checked,
    }


def _staged(checkout: Checkout) -> Source:
    source = sources.staged(checkout.store, _index_file(checkout))
    if source.node(CONFIG_FILE) is None and os.path.isfile(
        os.path.join(checkout.location.top, CONFIG_FILE)
    ):
        checkout.warn(f"{CONFIG_FILE} is not staged, and nothing is served until it is committed")
        return sources.with_file_from_disk(checkout.store, source, CONFIG_FILE)
    return source


def _index_file(checkout: Checkout) -> str | None:
    """git names the index for its hooks. One in another repository's git directory is meant for that repository."""
    named = os.environ.get("GIT_INDEX_FILE")
    if not named:
        return None
    file = os.path.realpath(os.path.join(checkout.location.top, named))
    folder = os.path.dirname(file)
    is_anothers = folder != checkout.location.git_dir and os.path.exists(
        os.path.join(folder, "HEAD")
    )
    return None if is_anothers else file
