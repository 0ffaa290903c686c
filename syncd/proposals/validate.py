"""Check that a proposal's files bring no new error to its base."""

import re
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Diagnostic
from syncd.base.wording import counted
from syncd.core.check.catalog import Catalog
from syncd.core.check.new_diagnostics import find_new_diagnostics
from syncd.core.diff.revisions import RevisionDiff
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.repo.editing.transaction import describe_diagnostic
from syncd.storage.git.sources import Committed, with_blobs
from syncd.storage.git.trees import Blobs

# The check's advice for a missing definition is meant for a commit, and is no help in a proposal.
_ADVICE_TO_ADD = re.compile(r"^create (\S+) and `git add` it")


class Validated(NamedTuple):
    """What a proposal changes, and the warnings that it brings."""

    revisions: RevisionDiff
    warnings: list[Diagnostic]


def read_catalog(checkout: Checkout, commit: str | None) -> Catalog:
    return load_catalog(checkout, Committed(checkout.store, commit))


def validate_files(checkout: Checkout, before: Catalog, commit: str, blobs: Blobs) -> Validated:
    """Check the definitions of `commit`, whose catalog is `before`, with these files in them."""
    store = checkout.store
    after = load_catalog(checkout, with_blobs(store, Committed(store, commit), blobs))
    new = find_new_diagnostics(after.diagnostics(), before.diagnostics())
    errors = [diagnostic for diagnostic in new if diagnostic["severity"] == "error"]
    if errors:
        raise _invalid_proposal(errors)
    return Validated(RevisionDiff(before, after), new)


def _invalid_proposal(errors: list[Diagnostic]) -> Refusal:
    count = counted(len(errors), "error")
    message = f"nothing was proposed, as this would bring {count}: {describe_diagnostic(errors[0])}"
    hint = "mend what the diagnostics show"
    if any(error["code"] == Code.UNKNOWN_REFERENCE for error in errors):
        hint += (
            "; what these files name must be proposed with them, "
            "or be in the base already and pushed"
        )
    for error in errors:
        error["hint"] = _ADVICE_TO_ADD.sub(r"propose \1 too", error["hint"])
    return Refusal(Code.INVALID_PROPOSAL, message, hint, diagnostics=errors)
