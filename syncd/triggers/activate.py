"""Turns user directives on and off in this clone, and says where each stands."""

import contextlib
import os
import time
from collections.abc import Mapping
from datetime import datetime

from syncd.base.client.daemon import daemon_status, wake_daemon
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.triggers import Automation, FiringStep
from syncd.base.wording import did_you_mean
from syncd.core.definitions.paths.model import Document
from syncd.core.engine.trigger_path import generated_path
from syncd.proposals.status import proposed_directives
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import load_revision_quietly, trust_of
from syncd.triggers.activations import Activation, Activations
from syncd.triggers.definition import Triggered, activated
from syncd.triggers.due import progress_key
from syncd.triggers.fire import firing_of, steps_of


def activate(checkout: Checkout, name: str, *, branch: str | None = None) -> Automation:
    """Has this clone fire a directive, as `branch` has it. The default is the branch that it follows, or this one."""
    store = Activations(checkout.location)
    activation = _renewed(checkout, store.get(name), branch)
    triggered = activated(checkout, name, activation)
    triggered.require_supported()
    if store.progress(name).get("key") != (key := progress_key(triggered, activation)):
        store.put_progress(name, {"key": key, "last": time.time()})
    store.put(name, activation)
    wake_daemon(checkout.location)
    _warn_of_zone(checkout, triggered)
    return automation(checkout, name)


def _warn_of_zone(checkout: Checkout, triggered: Triggered) -> None:
    if "timezone" not in triggered.trigger and triggered.trigger.keys() & {"time", "cron"}:
        daemon = daemon_status(checkout.location)
        theirs = (_environment_of(daemon["pid"]) if "pid" in daemon else None) or {}
        if theirs.get("TZ") != os.environ.get("TZ"):
            checkout.warn(
                f"{triggered.name} has no `timezone`, so it fires by the daemon's, which may not be this shell's TZ;"
                " name one in its trigger"
            )


def deactivate(checkout: Checkout, name: str) -> Automation:
    """Pauses a directive in this clone. A firing that is under way goes on."""
    store = Activations(checkout.location)
    if (activation := store.get(name)) is None:
        hint = did_you_mean(name, store.all(), "`syncd list automations` shows those that are")
        raise Refusal(Code.NOT_ACTIVE, f"{name} is not active in this clone", hint)
    store.put(name, activation._replace(is_paused=True))
    wake_daemon(checkout.location)
    return _standing(
        checkout, name, checkout.definitions().document("directive", name), store.get(name)
    )


def automations(checkout: Checkout, worktree: bool = False) -> list[Automation]:
    """Each user directive, and each other that has a trigger, that is defined, activated or proposed."""
    definitions, activations = checkout.definitions(worktree), Activations(checkout.location).all()
    names = {
        *definitions.automations(),
        *(name for name, one in activations.items() if not one.is_paused),
    }
    found = {
        name: _standing(
            checkout, name, definitions.document("directive", name), activations.get(name)
        )
        for name in sorted(names)
    }
    for name, (branch, document) in proposed_directives(checkout).items():
        found.setdefault(name, _blank(name, document) | {"status": "proposed", "branch": branch})
    return list(found.values())


def automation(checkout: Checkout, name: str) -> Automation:
    """One user directive, with its status."""
    known = {one["name"]: one for one in automations(checkout)}
    if name not in known:
        hint = did_you_mean(
            name, known, "`syncd list automations` shows those that are committed or proposed"
        )
        raise Refusal(Code.NOT_FOUND, f"there is no user directive `{name}`", hint)
    return known[name]


def workflow_steps(checkout: Checkout, name: str) -> list[FiringStep]:
    """The steps of a directive's generated path, each with its status in the latest firing."""
    triggered = Triggered(load_revision_quietly(checkout, "HEAD"), name, "HEAD")
    head = checkout.records().last_firing(name)
    return steps_of(
        generated_path(name, triggered.document, triggered.helpers)[0], head["walk"] if head else {}
    )


def _renewed(checkout: Checkout, before: Activation | None, branch: str | None) -> Activation:
    if before is None or before.is_paused:
        # The id stays through a pause, so that a firing's project keeps its name and cannot be fired twice.
        return Activation(
            _ref(checkout, branch), before.id if before else os.urandom(2).hex(), int(time.time())
        )
    if branch is None and checkout.store.ref(before.ref):
        return before
    return before._replace(ref=_ref(checkout, branch))


def _ref(checkout: Checkout, branch: str | None) -> str:
    branch = branch or checkout.store.head().branch
    for ref in (f"refs/heads/{branch}", f"refs/remotes/{branch}") if branch else ():
        if checkout.store.ref(ref):
            return ref
    message = f"there is no branch {branch} with a commit" if branch else "HEAD is on no branch"
    raise Refusal(
        Code.NOT_ON_A_BRANCH, message, "an activation follows a branch; name it with --branch"
    )


def _blank(name: str, document: Document | None) -> Automation:
    known = document or {}
    return Automation(
        name=name,
        description=known.get("description", ""),
        status="pending",
        trigger=known.get("trigger"),
        branch=None,
        next_firing=None,
        last_firing=None,
        why=None,
        missing=[f"syncd cannot express this: {part}" for part in known.get("unsupported", ())],
    )


def _standing(
    checkout: Checkout, name: str, document: Document | None, activation: Activation | None
) -> Automation:
    found, head = _blank(name, document), checkout.records().last_firing(name)
    found["last_firing"] = head["project"] if head else None
    if activation is None:
        return found
    found["status"], found["branch"] = (
        "paused" if activation.is_paused else "active",
        activation.branch,
    )
    if activation.is_paused:
        return found
    if head and datetime.fromisoformat(head["walk"]["started"]).timestamp() >= activation.since:
        firing = firing_of(checkout, name, head["project"])
        found["status"] = (
            firing["status"] if firing["status"] in ("completed", "failed") else "in-progress"
        )
        found["why"] = firing["why"]
    try:
        _add_prospects(checkout, found, activated(checkout, name, activation), activation)
    except Refusal as refusal:
        hint = f"{refusal.hint}; or run `syncd deactivate {name}`"
        found["missing"] = [f"{refusal.message}: {hint}"]
    return found


def _add_prospects(
    checkout: Checkout, found: Automation, triggered: Triggered, activation: Activation
) -> None:
    triggered.require_supported()
    found["trigger"], found["description"] = triggered.trigger, triggered.document["description"]
    kind, daemon = triggered.trigger["type"], daemon_status(checkout.location)
    if kind == "time" and (
        moment := (schedule := triggered.schedule(activation)).after(time.time())
    ):
        found["next_firing"] = datetime.fromtimestamp(moment, schedule.zone).isoformat(
            timespec="seconds"
        )
    theirs = _environment_of(daemon["pid"]) if "pid" in daemon and kind != "manual" else None
    found["missing"] = triggered.missing(
        trust_of(checkout), theirs or os.environ, "the daemon's" if theirs else "this"
    )
    if kind in ("time", "condition") and not daemon["running"]:
        found["missing"].append("no daemon is running: `syncd daemon start`")
    elif not found["missing"] and (
        error := Activations(checkout.location).progress(found["name"]).get("error")
    ):
        found["missing"].append(f"in its last poll, {error}")


def _environment_of(pid: int) -> Mapping[str, str] | None:
    import psutil

    with contextlib.suppress(psutil.Error, OSError):
        return psutil.Process(pid).environ()
    return None
