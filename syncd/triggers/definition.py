"""A directive with a trigger, as one revision has it, and what it would need in order to fire."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Value
from syncd.base.wording import did_you_mean
from syncd.core.definitions.paths.build import helpers_named
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.state import Unquoted
from syncd.core.engine.schedules import Schedule
from syncd.core.engine.trigger_path import kinds_wanted
from syncd.effects.trust import Endpoint, Trust
from syncd.repo.arguments import Mask, settle
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import load_revision_quietly
from syncd.triggers.activations import Activation


class Triggered:
    """Raises Refusal if the revision, which `where` names, has no such directive to fire."""

    def __init__(self, library: Revision, name: str, where: str) -> None:
        if why := library.broken("directive").get(name):
            raise Refusal(
                Code.BROKEN_DEFINITION,
                f"{name} is broken on {where}: {why}",
                f"`syncd check --rev {where}` shows what to mend",
            )
        if name not in (known := library.names("directive")):
            hint = did_you_mean(
                name, known, "commit it there first, or merge its proposal and pull"
            )
            raise Refusal(Code.NOT_FOUND, f"there is no directive `{name}` on {where}", hint)
        self.library, self.name = library, name
        self.document = library.document("directive", name)
        if "trigger" not in self.document:
            raise Refusal(
                Code.NO_TRIGGER,
                f"{name} has no trigger",
                "add one; `trigger: {type: manual}` is fired by hand",
            )
        self.trigger: Document = self.document["trigger"]
        self.helpers = {
            one: library.document("helper", one) for one in helpers_named(self.document)
        }

    def require_supported(self) -> None:
        if parts := self.document.get("unsupported"):
            hint = "express that another way, or decide to do without; then remove `unsupported` from the directive"
            raise Refusal(
                Code.UNSUPPORTED,
                f"{self.name} asks for what syncd cannot do: {'; '.join(parts)}",
                hint,
            )

    def values(self, given: Mapping[str, Value] | None, mask: Mask) -> dict[str, Value]:
        """What only ever lands in text keeps its spelling, as 007 and +4917 must."""
        wanted = kinds_wanted(self.document, self.helpers)
        spelt = {key: str(one) for key, one in (given or {}).items() if isinstance(one, Unquoted)}
        return settle(
            {
                **(given or {}),
                **{key: spelt[key] for key in spelt if wanted.get(key) == {"string"}},
            },
            mask,
        )

    def schedule(self, activation: Activation) -> Schedule:
        return Schedule(self.trigger, _zone(self.trigger), activation.since)

    def missing(
        self, trust: Trust, environment: Mapping[str, str] = os.environ, whose: str = "this"
    ) -> list[str]:
        return list(
            dict.fromkeys(
                lacking(
                    self.library, self.helpers, trust, environment, whose, self.trigger.get("poll")
                )
            )
        )


def lacking(
    library: Revision,
    helpers: Mapping[str, Document],
    trust: Trust,
    environment: Mapping[str, str],
    whose: str,
    poll: str | None = None,
) -> Iterator[str]:
    for name, helper in helpers.items():
        if "run" not in helper:
            yield from [f"the helper {name} has no `run`, so it cannot be polled"] * (name == poll)
            continue
        if (status := helper.get("implementation_status", "not_implemented")) != "approved":
            yield f"the helper {name} is {status}: review it, and commit `implementation_status: approved`"
        grant = library.helper_grant(helper["run"])
        if status == "approved" and not trust.allows(grant):
            yield f"this clone has not approved what {name} runs: `syncd trust`"
        if (
            isinstance(grant, Endpoint)
            and grant.key_env
            and not environment.get(grant.key_env, "").strip()
        ):
            yield f"{grant.key_env} is not set in {whose} environment"


def activated(checkout: Checkout, name: str, activation: Activation) -> Triggered:
    """From its branch, whatever is checked out."""
    commit = checkout.store.ref(activation.ref)
    if commit is None:
        message = f"{name} follows the branch {activation.branch}, which is gone"
        raise Refusal(Code.NOT_FOUND, message, f"run `syncd activate {name}` on another")
    if checkout.followed.get(activation.ref, (None,))[0] != commit:
        checkout.followed[activation.ref] = (
            commit,
            load_revision_quietly(checkout, commit, lasting=True),
        )
    return Triggered(checkout.followed[activation.ref][1], name, activation.branch)


def _zone(trigger: Document) -> tzinfo:
    if "timezone" in trigger:
        return ZoneInfo(trigger["timezone"])
    import tzlocal

    with contextlib.suppress(LookupError, ValueError, OSError):
        return tzlocal.get_localzone()
    return UTC
