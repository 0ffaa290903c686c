"""Says where each automation stands in this clone: when it fires next, and what it lacks."""

import os
import time
from collections.abc import Mapping
from datetime import datetime

from syncd.base.client.daemon import daemon_status
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import DaemonStatus
from syncd.base.replies.triggers import Automation, FiringStep
from syncd.base.wording import did_you_mean
from syncd.core.definitions.documents import Document
from syncd.proposals.status import find_proposed_directives
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import open_trust
from syncd.triggers.activations import Activation, Activations
from syncd.triggers.definition import (
    TriggeredDirective,
    list_unsupported,
    load_activated,
    load_from_head,
)
from syncd.triggers.firings import describe_firing, describe_steps


def list_automations(checkout: Checkout, *, worktree: bool = False) -> list[Automation]:
    """List each defined, active or proposed directive that is the user's own or has a trigger."""
    definitions = checkout.definitions(worktree)
    activations = Activations(checkout.location).all()
    active = [name for name, activation in activations.items() if not activation.is_paused]
    automations = {}
    for name in sorted({*definitions.automations(), *active}):
        document = definitions.document("directive", name)
        automations[name] = describe_automation(checkout, name, document, activations.get(name))
    for name, (branch, proposed) in find_proposed_directives(checkout).items():
        if name not in automations:
            pending = _describe_pending(name, proposed or {})
            automations[name] = pending | {"status": "proposed", "branch": branch}
    return list(automations.values())


def get_automation(checkout: Checkout, name: str) -> Automation:
    """Return one user directive, with its status."""
    known = {automation["name"]: automation for automation in list_automations(checkout)}
    if name not in known:
        listing = Hint(Call("list", "automations"), " shows those that are committed or proposed")
        hint = did_you_mean(name, known, listing)
        raise Refusal(Code.NOT_FOUND, f"there is no user directive `{name}`", hint)
    return known[name]


def list_workflow_steps(checkout: Checkout, name: str) -> list[FiringStep]:
    """List the steps of a directive's generated path, each with its status in the latest firing."""
    path, _ = load_from_head(checkout, name).generate_path()
    record = checkout.records().latest_firing(name)
    return describe_steps(path, record.walk if record else None)


def describe_automation(
    checkout: Checkout, name: str, document: Document | None, activation: Activation | None
) -> Automation:
    automation = _describe_pending(name, document or {})
    latest = checkout.records().latest_firing(name)
    automation["last_firing"] = latest.project if latest else None
    if activation is None:
        return automation

    automation["branch"] = activation.branch
    if activation.is_paused:
        automation["status"] = "paused"
        return automation

    automation["status"] = "active"
    if latest and latest.walk and _parse_time(latest.walk.started) >= activation.since:
        firing = describe_firing(checkout, name, latest.project)
        status = firing["status"]
        automation["status"] = status if status in ("completed", "failed") else "in-progress"
        automation["why"] = firing["why"]
    try:
        _add_next_firing(checkout, automation, activation)
    except Refusal as refusal:
        hint = f"{refusal.hint}; or run `syncd deactivate {name}`"
        automation["missing"] = [f"{refusal.message}: {hint}"]
    return automation


def read_daemon_environment(daemon: DaemonStatus) -> Mapping[str, str]:
    """Return the daemon's environment, which is empty if none runs or it cannot be read."""
    if "pid" not in daemon:
        return {}
    import psutil

    try:
        return psutil.Process(daemon["pid"]).environ()
    except (psutil.Error, OSError):
        return {}


def _describe_pending(name: str, document: Document) -> Automation:
    return Automation(
        name=name,
        description=document.get("description", ""),
        status="pending",
        trigger=document.get("trigger"),
        branch=None,
        next_firing=None,
        last_firing=None,
        why=None,
        missing=list_unsupported(document),
    )


def _add_next_firing(checkout: Checkout, automation: Automation, activation: Activation) -> None:
    """Say when an active directive fires next, as its branch has it, and what would stop it."""
    directive = load_activated(checkout, automation["name"], activation)
    directive.require_supported()
    automation["trigger"] = directive.trigger
    automation["description"] = directive.document["description"]
    if directive.trigger["type"] == "time":
        schedule = directive.build_schedule(activation)
        upcoming = schedule.after(time.time())
        if upcoming:
            moment = datetime.fromtimestamp(upcoming, schedule.zone)
            automation["next_firing"] = moment.isoformat(timespec="seconds")
    automation["missing"] = _list_missing(checkout, directive)


def _list_missing(checkout: Checkout, directive: TriggeredDirective) -> list[str]:
    trigger_type = directive.trigger["type"]
    daemon = daemon_status(checkout.location)
    trust = open_trust(checkout)
    # The daemon runs every firing but a manual one, so it is its environment that counts.
    environment = {} if trigger_type == "manual" else read_daemon_environment(daemon)
    if environment:
        missing = directive.list_missing(trust, environment, whose="the daemon's")
    else:
        missing = directive.list_missing(trust, os.environ)

    if trigger_type in ("time", "condition") and not daemon["running"]:
        return [*missing, "no daemon is running: `syncd daemon start`"]
    if missing:
        return missing
    error = Activations(checkout.location).progress(directive.name).get("error")
    return [f"in its last poll, {error}"] if error else []


def _parse_time(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()
