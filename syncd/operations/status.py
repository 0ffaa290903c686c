"""The operation that shows everything at a glance."""

from syncd.base.client.daemon import daemon_status
from syncd.base.errors import Fault
from syncd.base.replies.chains import ChainSummary
from syncd.base.replies.core import IndexStatus, Sharing, WalkSummary
from syncd.base.replies.instructions import ClientLoad
from syncd.base.replies.overview import Overview
from syncd.chains.summary import summarise_chains
from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.instructions.sizes import measure_loads
from syncd.core.engine.chain import NEEDS_A_PERSON
from syncd.evals.run import list_stale_suites
from syncd.repo.checkout import Checkout
from syncd.repo.sync.push_policy import read_push_setting
from syncd.review.cover.replies import predict_unwalked
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.records.queries import Records
from syncd.storage.records.sync_status import has_remote
from syncd.storage.records.unsent import has_unsent
from syncd.triggers.automations import list_automations


def status(checkout: Checkout, *, project: str | None = None, worktree: bool = False) -> Overview:
    """Describe the index, the daemon, unfinished walks, conflicts, and what waits for a person."""
    definitions = checkout.definitions(worktree)
    records = checkout.records()
    walks = _list_unfinished_walks(definitions, records)
    chains = list(summarise_chains(checkout))
    waiting = [walk for walk in walks if walk["status"] != "active"]
    for chain in chains:
        waiting += _list_waiting_contracts(records, chain)
    return {
        "project": checkout.project(project),
        "index": _describe_index(checkout, definitions, records),
        "daemon": daemon_status(checkout.location),
        "sharing": _describe_sharing(checkout),
        "stale": list_stale_suites(checkout, worktree=worktree),
        "walks": walks,
        "chains": chains,
        "automations": list_automations(checkout, worktree=worktree),
        "waiting": waiting,
        "conflicts": records.conflicts(),
        "unwalked": predict_unwalked(checkout),
        "loaded": _measure_loads(checkout, definitions),
    }


def compile_head(checkout: Checkout) -> str | None:
    """Bring both indexes up to date, and return the commit that is served."""
    checkout.records()
    return checkout.definitions().commit


def _describe_index(checkout: Checkout, definitions: Definitions, records: Records) -> IndexStatus:
    return {
        "commit": definitions.commit,
        "branch": checkout.store.head().branch,
        "counts": dict.fromkeys(KINDS, 0) | definitions.counts(),
        "left_out": [row["file"] for row in definitions.left_out()],
        "errors": definitions.error_count(),
        "records": records.count(),
    }


def _measure_loads(checkout: Checkout, definitions: Definitions) -> list[ClientLoad]:
    try:
        return measure_loads(definitions.source())
    except Fault as fault:  # A partial clone that is offline can still show all the rest.
        checkout.warn(f"what the clients load was not measured: {fault.message}")
        return []


def _describe_sharing(checkout: Checkout) -> Sharing:
    remote = checkout.remote()
    if not has_remote(checkout.store, remote):
        return {"remote": None, "unsent": False}
    unsent = has_unsent(checkout.store, remote) and read_push_setting(checkout) != "none"
    return {"remote": remote, "unsent": unsent}


def _list_unfinished_walks(definitions: Definitions, records: Records) -> list[WalkSummary]:
    walks = []
    for record in records.list_unfinished():
        walk = record.walk
        assert walk is not None
        is_firing = "trigger.directive" in record.state  # Its path is generated, not defined.
        walks.append(
            WalkSummary(
                project=record.project,
                path=walk.path,
                status=walk.status,
                step=walk.step,
                why=walk.why,
                outdated=not is_firing and definitions.path_snapshot(walk.path) != walk.snapshot,
                time=record.time,
            )
        )
    return walks


def _list_waiting_contracts(records: Records, chain: ChainSummary) -> list[WalkSummary]:
    name = chain["chain"]
    evidence = f"`syncd coverage {name}` has the evidence"
    return [
        WalkSummary(
            project=name,
            path=name,
            status="escalated" if contract["status"] == "escalated" else "waiting",
            step=contract["id"],
            why=f"`syncd resolve {name}/{contract['id']}` decides; {evidence}",
            outdated=chain["outdated"],
            time=records.chains.contract_head(name, contract["id"]).time,
        )
        for contract in chain["contracts"]
        if contract["status"] in NEEDS_A_PERSON
    ]
