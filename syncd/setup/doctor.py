"""The `doctor` operation, which checks that syncd would work in a clone."""

from collections.abc import Iterator

from syncd.base.client.daemon import daemon_status
from syncd.base.errors import Refusal
from syncd.base.replies.core import Checkup
from syncd.base.wording import counted
from syncd.repo.check import check
from syncd.repo.checkout import Checkout
from syncd.setup import checkups
from syncd.setup.editor import SCHEMA_FOLDER, SETTINGS_FILE, compare_schemas, settings_use_schemas
from syncd.setup.git_hooks.health import check_hook
from syncd.setup.git_hooks.install import Hooks
from syncd.setup.git_hooks.scripts import HOOKS
from syncd.storage.git import program


def doctor(checkout: Checkout) -> list[Checkup]:
    """Examine the definitions, the hooks, the records and the daemon. Changes nothing."""
    hooks = Hooks(checkout.location)
    results = [
        *_check_definitions(checkout),
        _check_schemas(checkout.location.top),
        *(check_hook(hooks, hook) for hook in HOOKS),
        _check_records(checkout),
        _check_daemon(checkout),
    ]
    checkout.clear_warnings()  # Each has become a checkup.
    return results


def _check_definitions(checkout: Checkout) -> Iterator[Checkup]:
    try:
        findings = check(checkout)
    except Refusal as refusal:
        yield checkups.problem("definitions", refusal.message, refusal.hint)
        return
    if findings["errors"]:
        message = f"the work tree has {counted(findings['errors'], 'error')}"
        yield checkups.problem("definitions", message, "run `syncd check`")
    else:
        total = sum(findings["checked"].values())
        yield checkups.ok("definitions", f"{total:,} in the work tree, with no errors")
    yield _check_index(checkout)


def _check_index(checkout: Checkout) -> Checkup:
    definitions = checkout.definitions()
    if definitions.config is None:
        message = "nothing is served, as HEAD has no .syncd.yaml"
        return checkups.warning("index", message, "commit it with your definitions")
    if definitions.broken:
        message = f"HEAD has errors in {counted(len(definitions.broken), 'file')}"
        return checkups.problem("index", message, "run `syncd check --rev HEAD`")
    total = sum(definitions.counts().values())
    return checkups.ok("index", f"serves {counted(total, 'definition')} from HEAD")


def _check_schemas(top: str) -> Checkup:
    age = compare_schemas(top)
    if age == "absent":
        return checkups.ok("schemas", "not written; `syncd init` sets an editor up")
    if age == "older":
        hint = "run `syncd init`, and commit the result"
        return checkups.warning("schemas", f"{SCHEMA_FOLDER} is older than syncd", hint)
    if age == "newer":
        return checkups.warning("schemas", f"{SCHEMA_FOLDER} is newer than syncd", "upgrade syncd")
    message = f"{SCHEMA_FOLDER} is current"
    if not settings_use_schemas(top):  # Still ok, as people use other editors.
        message += f", but {SETTINGS_FILE} does not point at it; for VS Code, run `syncd init`"
    return checkups.ok("schemas", message)


def _check_records(checkout: Checkout) -> Checkup:
    checkout.clear_warnings()
    records = checkout.records()
    if checkout.warnings:
        return checkups.warning("records", checkout.warnings[0])
    if program.answer(checkout.location, "var", "GIT_COMMITTER_IDENT") is None:
        message = "git has no identity, so their author is `syncd`"
        return checkups.warning("records", message, "set user.name and user.email")
    return checkups.ok("records", f"{records.count():,}, all readable")


def _check_daemon(checkout: Checkout) -> Checkup:
    daemon = daemon_status(checkout.location)
    if daemon["running"]:
        return checkups.ok("daemon", f"running as process {daemon['pid']}")
    return checkups.ok("daemon", "not running, and not needed")
