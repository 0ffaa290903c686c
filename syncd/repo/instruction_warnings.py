"""Checks the files that directives take their text from, in one revision or between two."""

from syncd.base.replies.core import Diagnostic
from syncd.core.check.catalog import Catalog
from syncd.core.check.instructions.checker import InstructionChecker
from syncd.core.check.new_diagnostics import find_new_diagnostics
from syncd.core.check.read_set import Inputs
from syncd.core.definitions.source import Source
from syncd.repo.checkout import Checkout


def list_warnings(checkout: Checkout, catalog: Catalog, source: Source) -> list[Diagnostic]:
    with checkout.memo.in_use(is_whole=False) as memo:
        return InstructionChecker(source, memo).check(catalog.entries)


def list_new_warnings(
    checkout: Checkout, catalog: Catalog, source: Source, earlier: Source
) -> list[Diagnostic]:
    """List the warnings that the same files did not have in `earlier`, served then or not."""
    warnings = list_warnings(checkout, catalog, source)
    if not warnings:
        return []
    return find_new_diagnostics(warnings, list_warnings(checkout, catalog, earlier))


def list_warning_inputs(checkout: Checkout, catalog: Catalog, source: Source) -> Inputs:
    """List the files that the warnings depend on, apart from those that a glob may match."""
    with checkout.memo.in_use(is_whole=False) as memo:
        checker = InstructionChecker(source, memo)
        checker.check(catalog.entries)
    return checker.inputs
