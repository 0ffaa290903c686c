"""A directive with a trigger, as one revision has it, and what it needs in order to fire."""

import os
from collections.abc import Mapping
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Run
from syncd.base.replies.core import Value
from syncd.base.wording import did_you_mean
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.paths.build import list_helper_names
from syncd.core.definitions.state import Unquoted
from syncd.core.engine.helper_values import collect_wanted_types
from syncd.core.engine.schedules import Schedule
from syncd.core.engine.trigger_path import generate_path
from syncd.effects.trust import Endpoint, Trust
from syncd.repo.arguments import Mask, read_values
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import load_revision_quietly
from syncd.triggers.activations import Activation


class TriggeredDirective:
    """A directive that has a trigger, with the helpers that it uses.

    Raises Refusal if the revision has no such directive. `branch` names the revision for that.
    """

    def __init__(self, revision: Revision, name: str, branch: str) -> None:
        self.revision = revision
        self.name = name
        self.document = _require_document(revision, name, branch)
        self.trigger: Document = self.document["trigger"]
        self.helpers = {
            helper: revision.document("helper", helper)
            for helper in list_helper_names(self.document)
        }

    @property
    def parameters(self) -> Document:
        parameters: Document = self.document.get("parameters", {})
        return parameters

    def generate_path(self) -> tuple[Document, dict[str, Document]]:
        """Return the path that a firing walks, and the directives of its steps."""
        return generate_path(self.name, self.document, self.helpers)

    def require_supported(self) -> None:
        """Refuse a directive that was imported with parts that syncd cannot express."""
        parts = self.document.get("unsupported")
        if parts:
            message = f"{self.name} asks for what syncd cannot do: {'; '.join(parts)}"
            hint = (
                "express that another way, or decide to do without; "
                "then remove `unsupported` from the directive"
            )
            raise Refusal(Code.UNSUPPORTED, message, hint)

    def read_values(self, given: Mapping[str, Value] | None, mask: Mask) -> dict[str, Value]:
        """Return a caller's values as a state holds them.

        One that is only ever wanted as text keeps its spelling, as 007 and +4917 must.
        """
        wanted_types = collect_wanted_types(self.document, self.helpers)
        values = dict(given or {})
        for key, value in values.items():
            if isinstance(value, Unquoted) and wanted_types.get(key) == {"string"}:
                values[key] = str(value)
        return read_values(values, mask)

    def build_schedule(self, activation: Activation) -> Schedule:
        return Schedule(self.trigger, _find_timezone(self.trigger), activation.since)

    def hash_trigger(self, activation: Activation) -> str:
        """Return the key that progress is saved with. Progress with another key no longer holds."""
        trigger = omit_keys(self.trigger, "missed")
        return hash_values(trigger, activation.id, int(activation.since))[:16]

    def list_missing(
        self, trust: Trust, environment: Mapping[str, str] = os.environ, whose: str = "this"
    ) -> list[str]:
        """List what would keep it from firing in `whose` environment, each with its remedy."""
        missing = []
        for name, helper in self.helpers.items():
            if "run" in helper:
                missing += check_helper(self.revision, name, helper, trust, environment, whose)
            elif name == self.trigger.get("poll"):
                missing.append(f"the helper {name} has no `run`, so it cannot be polled")
        return list(dict.fromkeys(missing))


class _BranchRevisions(dict[str, Revision]):
    """The revision that was last loaded for each ref that an activation follows."""


def load_from_head(checkout: Checkout, name: str) -> TriggeredDirective:
    return TriggeredDirective(load_revision_quietly(checkout, "HEAD"), name, "HEAD")


def load_activated(checkout: Checkout, name: str, activation: Activation) -> TriggeredDirective:
    """Load a directive from the branch that its activation follows, whatever is checked out."""
    commit = checkout.store.ref(activation.ref)
    if commit is None:
        message = f"{name} follows the branch {activation.branch}, which is gone"
        raise Refusal(Code.NOT_FOUND, message, Hint(Run("activate", name), " on another"))
    revisions = checkout.cache(_BranchRevisions)
    if activation.ref not in revisions or revisions[activation.ref].commit != commit:
        revisions[activation.ref] = load_revision_quietly(checkout, commit, lasting=True)
    return TriggeredDirective(revisions[activation.ref], name, activation.branch)


def check_helper(
    revision: Revision,
    name: str,
    helper: Document,
    trust: Trust,
    environment: Mapping[str, str],
    whose: str,
) -> list[str]:
    """List what would keep a helper that has `run` from running, each with its remedy."""
    missing = []
    status = helper.get("implementation_status", "not_implemented")
    grant = revision.helper_grant(helper["run"])
    if status != "approved":
        remedy = "review it, and commit `implementation_status: approved`"
        missing.append(f"the helper {name} is {status}: {remedy}")
    elif not trust.allows(grant):
        missing.append(f"this clone has not approved what {name} runs: `syncd trust`")
    variable = grant.key_env if isinstance(grant, Endpoint) else None
    if variable and not environment.get(variable, "").strip():
        missing.append(f"{variable} is not set in {whose} environment")
    return missing


def list_unsupported(document: Document) -> list[str]:
    return [f"syncd cannot express this: {part}" for part in document.get("unsupported", ())]


def _require_document(revision: Revision, name: str, branch: str) -> Document:
    fault = revision.broken("directive").get(name)
    if fault:
        hint = Hint(Call("check", rev=branch), " shows what to mend")
        raise Refusal(Code.BROKEN_DEFINITION, f"{name} is broken on {branch}: {fault}", hint)
    known = revision.names("directive")
    if name not in known:
        advice = did_you_mean(name, known, "commit it there first, or merge its proposal and pull")
        raise Refusal(Code.NOT_FOUND, f"there is no directive `{name}` on {branch}", advice)
    document = revision.document("directive", name)
    if "trigger" not in document:
        advice = "add one; `trigger: {type: manual}` is fired by hand"
        raise Refusal(Code.NO_TRIGGER, f"{name} has no trigger", advice)
    return document


def _find_timezone(trigger: Document) -> tzinfo:
    if "timezone" in trigger:
        return ZoneInfo(trigger["timezone"])
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):
        return UTC
