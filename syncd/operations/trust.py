"""Approves the commands and endpoints that the definitions name, for this clone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from syncd.base.errors import Refusal
from syncd.base.replies.evals import Approval
from syncd.base.wording import some
from syncd.effects.trust import Command, Grant, Trust, grant_id
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import grants_of, is_runnable, load_revision, require_configured, trust_of
from syncd.triggers.activations import Activations
from syncd.triggers.definition import activated


def trust(
    checkout: Checkout, *, rev: str | None = None, approve: Sequence[str] = (), revoke: bool = False
) -> list[Approval]:
    """Lists what the work tree or a revision names, after approving the ids in `approve`, or revoking all.

    An id stands for exact content, so what changed after it was listed is not approved.
    """
    library = load_revision(checkout, rev)
    require_configured(library, rev)
    store = trust_of(checkout)
    if revoke:
        store.revoke()
    if not (revoke or approve):
        _warn_of_drafts(checkout, library)
    found: dict[str, Approval] = {}
    for user, grant in (*grants_of(library), *(_followed(checkout) if rev is None else ())):
        name = grant_id(grant)
        if name not in found:
            if name in approve:
                store.approve(grant)
            found[name] = _approval(store, grant)
        found[name]["used_by"] = list(dict.fromkeys([*found[name]["used_by"], user]))
    return list(found.values())


def _warn_of_drafts(checkout: Checkout, library: Revision) -> None:
    helpers = {name: library.document("helper", name) for name in library.names("helper")}
    if drafts := [name for name, one in helpers.items() if "run" in one and not is_runnable(one)]:
        checkout.warn(
            f"only a helper with `implementation_status: approved` can be trusted, which leaves out {some(drafts)};"
            " read it, set that, and run this again"
        )


def _followed(checkout: Checkout) -> Iterator[tuple[str, Grant]]:
    """An active directive runs its branch's helpers, whatever is checked out."""
    for name, activation in Activations(checkout.location).active().items():
        with suppress(Refusal):
            triggered = activated(checkout, name, activation)
            for one, helper in triggered.helpers.items():
                if is_runnable(helper):
                    yield (
                        f"helper:{one} on {activation.branch}",
                        triggered.library.helper_grant(helper["run"]),
                    )


def _approval(store: Trust, grant: Grant) -> Approval:
    is_approved = store.allows(grant)
    return {
        "id": grant_id(grant),
        "kind": "command" if isinstance(grant, Command) else "endpoint",
        "what": grant.what,
        "inputs": sorted(grant.inputs) if isinstance(grant, Command) else [],
        "used_by": [],
        "approved": is_approved,
        "changed": [] if is_approved else store.changed_inputs(grant),
    }
