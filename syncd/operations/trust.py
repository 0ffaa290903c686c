"""Lists and approves the commands and endpoints that the definitions name, for this clone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from syncd.agents.headless.spec import find_agent_grants
from syncd.base.errors import Refusal
from syncd.base.replies.evals import Approval
from syncd.base.wording import some
from syncd.core.definitions.chains.build import build_gates
from syncd.effects.trust import Endpoint, Grant, Trust, grant_id
from syncd.evals.load import find_runnable_suite
from syncd.gates.needs import list_commands
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import is_runnable, load_revision, open_trust, require_configured
from syncd.triggers.activations import Activations
from syncd.triggers.definition import load_activated


def trust(
    checkout: Checkout, *, rev: str | None = None, approve: Sequence[str] = (), revoke: bool = False
) -> list[Approval]:
    """List the commands and endpoints that the definitions name, after approving or revoking.

    An id in `approve` stands for exact content, so what changed after it was listed is not
    approved. `revoke` takes back every approval.
    """
    revision = load_revision(checkout, rev)
    require_configured(revision, rev)
    approved = open_trust(checkout)
    if revoke:
        approved.revoke()
    elif not approve:
        _warn_of_drafts(checkout, revision)

    grants = list(find_grants(revision))
    if rev is None:
        grants += _find_grants_of_active_directives(checkout)

    approvals: dict[str, Approval] = {}
    for definition, grant in grants:
        name = grant_id(grant)
        if name not in approvals:
            if name in approve:
                approved.approve(grant)
            approvals[name] = _describe_grant(approved, grant)
        if definition not in approvals[name]["used_by"]:
            approvals[name]["used_by"].append(definition)
    return list(approvals.values())


def list_new_requests(checkout: Checkout, old: Revision, new: Revision) -> list[Approval]:
    """List what `new` names and `old` does not, unless it is approved already."""
    approved = open_trust(checkout)
    known = {grant_id(grant) for _, grant in find_grants(old)}
    requests: dict[str, Approval] = {}
    for definition, grant in find_grants(new):
        name = grant_id(grant)
        if name in known or approved.allows(grant):
            continue
        request = requests.setdefault(name, _describe_grant(approved, grant))
        if definition not in request["used_by"]:
            request["used_by"].append(definition)
    return list(requests.values())


def find_grants(revision: Revision) -> Iterator[tuple[str, Grant]]:
    """Yield each definition of a revision with each command or endpoint that it names."""
    for name in revision.config.get("models", {}):
        yield f"model:{name}", revision.model(name).grant

    yield from find_agent_grants(revision)

    for name in revision.names("helper"):
        helper = revision.document("helper", name)
        if is_runnable(helper):
            yield f"helper:{name}", revision.helper_grant(helper["run"])

    read_directive = partial(revision.document, "directive")
    for name in revision.names("path"):
        for gate in build_gates(name, revision.document("path", name), read_directive):
            for command in list_commands(gate, revision.find_inputs):
                yield f"path:{name}", command

    for name in revision.names("suite"):
        suite = find_runnable_suite(revision, name)
        if suite is not None:
            for grant in suite.grants():
                yield f"suite:{name}", grant


def _find_grants_of_active_directives(checkout: Checkout) -> Iterator[tuple[str, Grant]]:
    """Yield the helpers that active directives run from their branch, whatever is checked out."""
    for name, activation in Activations(checkout.location).active().items():
        with suppress(Refusal):
            triggered = load_activated(checkout, name, activation)
            for helper_name, helper in triggered.helpers.items():
                if is_runnable(helper):
                    grant = triggered.revision.helper_grant(helper["run"])
                    yield f"helper:{helper_name} on {activation.branch}", grant


def _warn_of_drafts(checkout: Checkout, revision: Revision) -> None:
    helpers = {name: revision.document("helper", name) for name in revision.names("helper")}
    drafts = [
        name for name, helper in helpers.items() if "run" in helper and not is_runnable(helper)
    ]
    if drafts:
        checkout.warn(
            "only a helper with `implementation_status: approved` can be trusted, "
            f"which leaves out {some(drafts)}; read it, set that, and run this again"
        )


def _describe_grant(approved: Trust, grant: Grant) -> Approval:
    is_approved = approved.allows(grant)
    return {
        "id": grant_id(grant),
        "kind": "endpoint" if isinstance(grant, Endpoint) else "command",
        "what": grant.what,
        "inputs": [] if isinstance(grant, Endpoint) else sorted(grant.inputs),
        "used_by": [],
        "approved": is_approved,
        "changed": [] if is_approved else approved.changed_inputs(grant),
    }
