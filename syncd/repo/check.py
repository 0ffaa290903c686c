"""Validates the work tree, the staging area or a revision."""

import os
from collections import Counter
from operator import itemgetter

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Run
from syncd.base.replies.core import Diagnostic, Findings
from syncd.base.wording import some
from syncd.core.check.catalog import Catalog
from syncd.core.check.read_set import Inputs
from syncd.core.definitions.constants import CONFIG_FILE, KINDS
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.source import Source
from syncd.repo.check_part import check_part
from syncd.repo.checkout import Checkout
from syncd.storage.git import sources
from syncd.storage.git.status import list_ignored


def check(checkout: Checkout, *, staged: bool = False, rev: str | None = None) -> Findings:
    """Validate and prove the work tree, what is staged, or a revision.

    Findings are returned, not raised.
    """
    if staged and rev is not None:
        raise UsageError(
            Code.USAGE, "--staged and --rev each name what to check", "give one of them"
        )
    if staged:
        return _check_staged(checkout)
    from syncd.repo.instruction_warnings import list_warnings  # Most commits have no use for it.

    source: Source
    if rev is None:
        source = sources.open_work_tree(checkout.store)
    else:
        source = sources.open_commit(checkout.store, rev)

    catalog = _check_all(checkout, source)
    if not catalog.is_configured:
        raise _explain_missing_config(source, rev)
    warnings = list_warnings(checkout, catalog, source)
    findings = gather_findings(checkout, catalog, source, warnings, is_work_tree=rev is None)
    if rev is None:
        _explain_unknown_names(checkout, catalog, findings)
    return findings


def _check_staged(checkout: Checkout) -> Findings:
    staged = sources.open_staging_area(checkout.store, _find_index_file(checkout))
    source = _add_unstaged_config(checkout, staged)
    part = check_part(checkout, staged) if source is staged else None
    catalog = part.catalog if part else _check_all(checkout, source)
    # Hooks are shared by all branches, and one that does not use syncd must be able to commit.
    if not catalog.is_configured:
        _warn_of_removed_config(checkout)

    warnings = _compare_with_head(checkout, catalog, source, staged)
    findings = gather_findings(checkout, catalog, source, warnings, is_work_tree=False)
    if part:
        for kind, count in part.unchanged.items():
            findings["checked"][kind] += count
    _explain_unknown_names(checkout, catalog, findings)
    return findings


def _check_all(checkout: Checkout, source: Source) -> Catalog:
    """Like `load_catalog`, for a caller that needs few of the documents themselves."""
    from syncd.storage.index.parse_ahead import parse_ahead

    with checkout.memo.in_use() as memo:
        parse_ahead(checkout.store, source, memo)
        return Catalog(source, memo)


def _explain_unknown_names(checkout: Checkout, catalog: Catalog, findings: Findings) -> None:
    if any(found["code"] == Code.UNKNOWN_REFERENCE for found in findings["diagnostics"]):
        warn_of_ignored(checkout, catalog.layout)


def gather_findings(
    checkout: Checkout,
    catalog: Catalog,
    source: Source,
    warnings: list[Diagnostic],
    *,
    is_work_tree: bool,
) -> Findings:
    """Join what a catalog found, the warnings about instruction files, and the last checks."""
    others = warnings + catalog.list_unknown_tested_names()
    findings = summarise_findings(catalog, others)
    # The files of a broken definition would be taken for orphans.
    if "export" not in catalog.config or findings["errors"]:
        return findings
    from syncd.repo.drift import list_drift  # Only those who export wait for it to load.

    drift = list_drift(checkout, source, catalog, is_work_tree=is_work_tree)
    return summarise_findings(catalog, others + drift)


def warn_of_ignored(checkout: Checkout, layout: Layout) -> None:
    files = [
        file for file in list_ignored(checkout.location, layout.folders()) if layout.slot(file)
    ]
    if files:
        checkout.warn(
            f"git ignores {some(files, 3)}, and so does syncd; "
            "mend .gitignore, or use `git add --force`"
        )


def check_inputs(checkout: Checkout) -> tuple[Inputs, Layout]:
    """Return what a check of the work tree read, and the layout that says what else it would."""
    from syncd.repo.instruction_warnings import list_warning_inputs

    source = sources.open_work_tree(checkout.store)
    catalog = load_catalog(checkout, source)
    return list_warning_inputs(checkout, catalog, source) | catalog.inputs, catalog.layout


def load_catalog(checkout: Checkout, source: Source) -> Catalog:
    with checkout.memo.in_use() as memo:
        return Catalog(source, memo)


def read_work_tree_to_edit(checkout: Checkout) -> Source:
    """Read the work tree, with its configuration even if git ignores that.

    Otherwise there would seem to be no definitions, and their names would be used again.
    """
    work_tree = sources.open_work_tree(checkout.store)
    return sources.with_file_from_disk(checkout.store, work_tree, CONFIG_FILE)


def summarise_findings(catalog: Catalog, others: list[Diagnostic]) -> Findings:
    diagnostics = sorted(catalog.diagnostics() + others, key=itemgetter("file", "line", "column"))
    errors = sum(found["severity"] == "error" for found in diagnostics)
    checked = dict.fromkeys(KINDS, 0) | Counter(entry.kind for entry in catalog.entries)
    return {
        "diagnostics": diagnostics,
        "errors": errors,
        "warnings": len(diagnostics) - errors,
        "checked": checked,
    }


def _compare_with_head(
    checkout: Checkout, catalog: Catalog, source: Source, staged: sources.Overlay
) -> list[Diagnostic]:
    """A hook must not bury what this commit brings under all that was there."""
    if not any(entry.attachment or entry.references_to("glob") for entry in catalog.own_entries):
        return []
    from syncd.repo.instruction_warnings import (
        list_moved_names,
        list_new_warnings,
        may_bring_warnings,
    )

    head = sources.Committed(checkout.store, checkout.store.head().commit)
    diagnostics = list_moved_names(checkout, catalog, head)
    if may_bring_warnings(checkout, catalog, source, head, staged.list_removed()):
        diagnostics += list_new_warnings(checkout, catalog, source, head)
    return diagnostics


def _explain_missing_config(source: Source, rev: str | None) -> Refusal:
    hint: Hint | str = "name one that has it"
    if source.node(".syncd.yml"):
        hint = f"rename .syncd.yml to {CONFIG_FILE}"
    elif rev is None:
        hint = Hint(Run("init"), ", and see that git does not ignore the file")
    return Refusal(Code.NOT_INITIALISED, f"{rev or 'the work tree'} has no {CONFIG_FILE}", hint)


def _warn_of_removed_config(checkout: Checkout) -> None:
    head = sources.Committed(checkout.store, checkout.store.head().commit)
    if head.node(CONFIG_FILE):
        checkout.warn(f"this commit removes {CONFIG_FILE}, so nothing will be served or checked")


def _add_unstaged_config(checkout: Checkout, source: Source) -> Source:
    on_disk = os.path.join(checkout.location.top, CONFIG_FILE)
    if source.node(CONFIG_FILE) is None and os.path.isfile(on_disk):
        checkout.warn(f"{CONFIG_FILE} is not staged, and nothing is served until it is committed")
        return sources.with_file_from_disk(checkout.store, source, CONFIG_FILE)
    return source


def _find_index_file(checkout: Checkout) -> str | None:
    """Find the index that git names for its hooks, unless that is another repository's."""
    named = os.environ.get("GIT_INDEX_FILE")
    if not named:
        return None
    file = os.path.realpath(os.path.join(checkout.location.top, named))
    folder = os.path.dirname(file)
    is_git_dir = os.path.exists(os.path.join(folder, "HEAD"))
    if is_git_dir and folder != checkout.location.git_dir:
        return None
    return file
