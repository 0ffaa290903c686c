"""Turns a directive's trigger on and off in this clone."""

import os
import time

from syncd.base.client.daemon import daemon_status, wake_daemon
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.triggers import Automation
from syncd.base.wording import did_you_mean
from syncd.core.definitions.libraries.pins import split_name
from syncd.repo.checkout import Checkout
from syncd.triggers.activations import Activation, Activations
from syncd.triggers.automations import describe_automation, get_automation, read_daemon_environment
from syncd.triggers.definition import TriggeredDirective, load_activated


def activate(checkout: Checkout, name: str, *, branch: str | None = None) -> Automation:
    """Have this clone fire a directive, as a branch has it.

    The default `branch` is the one that the directive follows already, or else the current one.
    The result says when it will fire, and what is missing.
    """
    activations = Activations(checkout.location)
    activation = _renew_activation(checkout, activations.get(name), branch)
    directive = load_activated(checkout, name, activation)
    directive.require_supported()
    _require_own_directive(name)

    key = directive.hash_trigger(activation)
    if activations.progress(name).get("key") != key:
        activations.put_progress(name, {"key": key, "last": time.time()})
    activations.put(name, activation)
    wake_daemon(checkout.location)
    _warn_of_timezone(checkout, directive)
    return get_automation(checkout, name)


def deactivate(checkout: Checkout, name: str) -> Automation:
    """Pause a directive in this clone. A firing that is under way goes on."""
    activations = Activations(checkout.location)
    activation = activations.get(name)
    if activation is None:
        listing = Hint(Call("list", "automations"), " shows those that are")
        hint = did_you_mean(name, activations.all(), listing)
        raise Refusal(Code.NOT_ACTIVE, f"{name} is not active in this clone", hint)

    paused = activation._replace(is_paused=True)
    activations.put(name, paused)
    wake_daemon(checkout.location)
    document = checkout.definitions().document("directive", name)
    return describe_automation(checkout, name, document, paused)


def _require_own_directive(name: str) -> None:
    """An activation follows a branch, so an update of a library would change it unasked."""
    library, _ = split_name(name)
    if library:
        message = f"{name} belongs to the library `{library}`, and a library's triggers never fire"
        hint = "put the trigger in a directive of your own, which may use the library's helpers"
        raise Refusal(Code.UNSUPPORTED, message, hint)


def _renew_activation(checkout: Checkout, old: Activation | None, branch: str | None) -> Activation:
    if old is None or old.is_paused:
        # The id lasts through a pause, so that a firing keeps its name and cannot be fired twice.
        activation_id = old.id if old else os.urandom(2).hex()
        return Activation(_find_ref(checkout, branch), activation_id, since=int(time.time()))
    if branch is None and checkout.store.ref(old.ref):
        return old
    return old._replace(ref=_find_ref(checkout, branch))


def _find_ref(checkout: Checkout, branch: str | None) -> str:
    """Return the ref of a local or a remote branch, or of the current one."""
    hint = Hint("an activation follows a branch; name it with ", Option("branch"))
    branch = branch or checkout.store.head().branch
    if not branch:
        raise Refusal(Code.NOT_ON_A_BRANCH, "HEAD is on no branch", hint)
    for ref in (f"refs/heads/{branch}", f"refs/remotes/{branch}"):
        if checkout.store.ref(ref):
            return ref
    raise Refusal(Code.NOT_ON_A_BRANCH, f"there is no branch {branch} with a commit", hint)


def _warn_of_timezone(checkout: Checkout, directive: TriggeredDirective) -> None:
    trigger = directive.trigger
    has_time_of_day = "time" in trigger or "cron" in trigger
    if "timezone" in trigger or not has_time_of_day:
        return
    environment = read_daemon_environment(daemon_status(checkout.location))
    if environment.get("TZ") != os.environ.get("TZ"):
        checkout.warn(
            f"{directive.name} has no `timezone`, so it fires by the daemon's, "
            "which may not be this shell's TZ; name one in its trigger"
        )
