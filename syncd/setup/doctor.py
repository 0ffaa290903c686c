"""The `doctor` operation, which checks that syncd would work in a clone."""

from collections.abc import Iterator

from syncd.base.client.daemon import daemon_status
from syncd.base.errors import Refusal
from syncd.base.replies.core import Checkup
from syncd.base.wording import counted
from syncd.repo.check import check
from syncd.repo.checkout import Checkout
from syncd.setup import checkups
from syncd.setup.agents import check_agents
from syncd.setup.ci.health import check_ci
from syncd.setup.editor import SCHEMA_FOLDER, SETTINGS_FILE, compare_schemas, settings_use_schemas
from syncd.setup.git_hooks.health import check_hook
from syncd.setup.git_hooks.install import Hooks
from syncd.setup.git_hooks.scripts import HOOKS
from syncd.setup.index_health import audit_indexes
from syncd.setup.record_health import check_records
from syncd.setup.versions import check_version, find_git, find_sqlite


def doctor(checkout: Checkout) -> list[Checkup]:
    """Examine the definitions, the hooks, the records, the daemon and the agents' clients.

    Changes nothing, but rebuilds an index that differs from git.
    """
    hooks = Hooks(checkout.location)
    results = [
        *audit_indexes(checkout),  # First, as the others read the indexes.
        *_check_definitions(checkout),
        _check_schemas(checkout.location.top),
        *(check_hook(hooks, hook) for hook in HOOKS),
        check_records(checkout),
        _check_daemon(checkout),
        check_version(find_git(checkout.location)),
        check_version(find_sqlite()),
        *check_ci(checkout.location.top),
        *check_agents(checkout.location),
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


def _check_daemon(checkout: Checkout) -> Checkup:
    daemon = daemon_status(checkout.location)
    if daemon["running"]:
        return checkups.ok("daemon", f"running as process {daemon['pid']}")
    return checkups.ok("daemon", "not running, and not needed")
