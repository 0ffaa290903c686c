"""Checks the files that directives take their text from, in one revision or between two."""

from syncd.base.replies.core import Diagnostic
from syncd.core.check.catalog import Catalog
from syncd.core.check.instructions.checker import InstructionChecker
from syncd.core.check.moved_names import check_moved_names, list_outranked
from syncd.core.check.new_diagnostics import find_new_diagnostics
from syncd.core.check.read_set import Inputs
from syncd.core.definitions.source import Source
from syncd.repo.checkout import Checkout


def list_warnings(checkout: Checkout, catalog: Catalog, source: Source) -> list[Diagnostic]:
    with checkout.memo.in_use(is_whole=False) as memo:
        return InstructionChecker(source, memo).check(catalog.own_entries)


def list_new_warnings(
    checkout: Checkout, catalog: Catalog, source: Source, earlier: Source
) -> list[Diagnostic]:
    """List the warnings that the same files did not have in `earlier`, served then or not."""
    warnings = list_warnings(checkout, catalog, source)
    if not warnings:
        return []
    return find_new_diagnostics(warnings, list_warnings(checkout, catalog, earlier))


def may_bring_warnings(
    checkout: Checkout, catalog: Catalog, source: Source, earlier: Source, removed: list[str]
) -> bool:
    """Return False only if `list_new_warnings` would find no new fault. This lists no folder.

    A pattern loses its last match only to a removal, so the files on both sides can be left out.
    """
    with checkout.memo.in_use(is_whole=False) as memo:
        after = InstructionChecker(source, memo, names=[]).check(catalog.own_entries)
        if not after:
            return False
        before = InstructionChecker(earlier, memo, names=removed).check(catalog.own_entries)
    return bool(find_new_diagnostics(after, before))


def list_moved_names(checkout: Checkout, catalog: Catalog, earlier: Source) -> list[Diagnostic]:
    """List an error for each name in use that one included file takes from another."""
    if not list_outranked(catalog):
        return []
    with checkout.memo.in_use(is_whole=False) as memo:
        return check_moved_names(catalog, Catalog(earlier, memo))


def list_warning_inputs(checkout: Checkout, catalog: Catalog, source: Source) -> Inputs:
    """List the files that the warnings depend on, apart from those that a glob may match."""
    with checkout.memo.in_use(is_whole=False) as memo:
        checker = InstructionChecker(source, memo)
        checker.check(catalog.own_entries)
    return checker.inputs
