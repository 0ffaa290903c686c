"""Checks that syncd would work here."""

from collections.abc import Iterator

from syncd.base.client.daemon import daemon_status
from syncd.base.errors import Refusal
from syncd.base.replies.core import Checkup
from syncd.base.wording import counted
from syncd.repo.check import check
from syncd.repo.checkout import Checkout
from syncd.setup.editor import SCHEMA_FOLDER, SETTINGS_FILE, schema_standing, settings_name_schemas
from syncd.setup.git_hooks.health import examine
from syncd.setup.git_hooks.install import Hooks
from syncd.setup.git_hooks.scripts import HOOKS
from syncd.storage.git import program


def doctor(checkout: Checkout) -> list[Checkup]:
    """Examines the definitions, the hooks, the records and the daemon. Changes nothing."""
    hooks = Hooks(checkout.location)
    checkups = [
        *_definitions(checkout),
        _schemas(checkout),
        *(examine(hooks, hook) for hook in HOOKS),
        _records(checkout),
        _daemon(checkout),
    ]
    checkout.warnings = []  # Each has become a checkup.
    return checkups


def _ok(name: str, message: str) -> Checkup:
    return {"name": name, "status": "ok", "message": message, "hint": ""}


def _warning(name: str, message: str, hint: str = "") -> Checkup:
    return {"name": name, "status": "warning", "message": message, "hint": hint}


def _problem(name: str, message: str, hint: str) -> Checkup:
    return {"name": name, "status": "problem", "message": message, "hint": hint}


def _definitions(checkout: Checkout) -> Iterator[Checkup]:
    try:
        findings = check(checkout)
    except Refusal as refusal:
        yield _problem("definitions", refusal.message, refusal.hint)
        return
    if findings["errors"]:
        yield _problem(
            "definitions",
            f"the work tree has {counted(findings['errors'], 'error')}",
            "run `syncd check`",
        )
    else:
        yield _ok(
            "definitions", f"{sum(findings['checked'].values()):,} in the work tree, with no errors"
        )
    served = checkout.definitions()
    if served.config is None:
        yield _warning(
            "index",
            "nothing is served, as HEAD has no .syncd.yaml",
            "commit it with your definitions",
        )
    elif served.broken:
        yield _problem(
            "index",
            f"HEAD has errors in {counted(len(served.broken), 'file')}",
            "run `syncd check --rev HEAD`",
        )
    else:
        yield _ok(
            "index", f"serves {counted(sum(served.counts().values()), 'definition')} from HEAD"
        )


def _schemas(checkout: Checkout) -> Checkup:
    current = f"{SCHEMA_FOLDER} is current"
    # Still ok, as people use other editors.
    if not settings_name_schemas(checkout.location.top):
        current += f", but {SETTINGS_FILE} does not point at it; for VS Code, run `syncd init`"
    return {
        "current": _ok("schemas", current),
        "absent": _ok("schemas", "not written; `syncd init` sets an editor up"),
        "older": _warning(
            "schemas",
            f"{SCHEMA_FOLDER} is older than syncd",
            "run `syncd init`, and commit the result",
        ),
        "newer": _warning("schemas", f"{SCHEMA_FOLDER} is newer than syncd", "upgrade syncd"),
    }[schema_standing(checkout.location.top)]


def _records(checkout: Checkout) -> Checkup:
    checkout.warnings = []
    records = checkout.records()
    if checkout.warnings:
        return _warning("records", checkout.warnings[0])
    if program.answer(checkout.location, "var", "GIT_COMMITTER_IDENT") is None:
        return _warning(
            "records",
            "git has no identity, so their author is `syncd`",
            "set user.name and user.email",
        )
    return _ok("records", f"{records.count():,}, all readable")


def _daemon(checkout: Checkout) -> Checkup:
    running = daemon_status(checkout.location)
    return _ok(
        "daemon",
        f"running as process {running['pid']}"
        if running["running"]
        else "not running, and not needed",
    )
