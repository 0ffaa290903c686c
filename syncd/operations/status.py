"""Everything at a glance."""

from collections.abc import Iterator

from syncd.base.client.daemon import daemon_status
from syncd.base.replies.chains import ChainSummary
from syncd.base.replies.core import Overview, Sharing, WalkSummary
from syncd.chains.position import summaries
from syncd.core.definitions.paths.model import KINDS
from syncd.core.engine.chain import NEEDS_A_PERSON
from syncd.evals.run import stale_suites
from syncd.repo.checkout import Checkout
from syncd.repo.sync.push_policy import push_setting
from syncd.storage.records.sync_status import has_remote, has_unsent
from syncd.triggers.activate import automations


def status(checkout: Checkout, *, project: str | None = None, worktree: bool = False) -> Overview:
    """The index, the daemon, unfinished walks, conflicts, and all that waits for a person."""
    definitions, records = checkout.definitions(worktree), checkout.records()
    walks: list[WalkSummary] = [
        {
            "project": head["project"],
            "path": walk["path"],
            "status": walk["status"],
            "step": walk["step"],
            "why": walk["why"],
            "outdated": "trigger.directive" not in head["state"]
            and definitions.snapshot_of(walk["path"]) != walk["snapshot"],
            "time": head["time"],
        }
        for head in records.unfinished()
        if (walk := head["walk"])
    ]
    chains = list(summaries(checkout))
    return {
        "project": checkout.project(project),
        "index": {
            "commit": definitions.commit,
            "branch": checkout.store.head().branch,
            "counts": dict.fromkeys(KINDS, 0) | definitions.counts(),
            "left_out": [row["file"] for row in definitions.left_out()],
            "errors": definitions.error_count(),
            "records": records.count(),
        },
        "daemon": daemon_status(checkout.location),
        "sharing": _sharing(checkout),
        "stale": stale_suites(checkout, worktree),
        "walks": walks,
        "chains": chains,
        "automations": automations(checkout, worktree),
        "waiting": [
            *(walk for walk in walks if walk["status"] != "active"),
            *_stuck(checkout, chains),
        ],
        "conflicts": records.conflicts(),
    }


def _stuck(checkout: Checkout, chains: list[ChainSummary]) -> Iterator[WalkSummary]:
    for chain in chains:
        for contract in chain["contracts"]:
            if contract["status"] in NEEDS_A_PERSON:
                name = chain["chain"]
                head = checkout.records().chains.head(name, contract["id"]) or {}
                yield {
                    "project": name,
                    "path": name,
                    "status": "escalated" if contract["status"] == "escalated" else "waiting",
                    "step": contract["id"],
                    "why": f"`syncd resolve {name}/{contract['id']}` decides; `syncd coverage {name}` has the evidence",
                    "outdated": chain["outdated"],
                    "time": head["time"],
                }


def _sharing(checkout: Checkout) -> Sharing:
    remote = checkout.remote()
    if not has_remote(checkout.store, remote):
        return {"remote": None, "unsent": False}
    return {
        "remote": remote,
        "unsent": has_unsent(checkout.store, remote) and push_setting(checkout) != "none",
    }


def compile_head(checkout: Checkout) -> str | None:
    """Brings both indexes up to date, and returns the commit that is served."""
    checkout.records()
    return checkout.definitions().commit
