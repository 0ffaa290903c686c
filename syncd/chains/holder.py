"""Who holds a contract, and for how long."""

import os
import re
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.core.engine.chain import ContractState
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord

DEFAULT_LEASE_SECONDS = 3600

_LONGEST_NAME = 200
_LENGTH = re.compile(r"(?P<number>[0-9]{1,9}(?:\.[0-9]+)?) ?(?P<unit>[smhd]?)")
_SECONDS_PER_UNIT = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_LONGEST_SECONDS = 365 * 86_400


class Holder(NamedTuple):
    """An agent in a worktree. Agents often share a name, so the worktree counts too."""

    agent: str
    worktree: str

    def owns(self, claim: ContractState) -> bool:
        return claim.agent == self.agent and claim.worktree == self.worktree


def identify_holder(checkout: Checkout, agent: str | None) -> Holder:
    """Return the caller. Its name is `agent`, or else $SYNCD_AGENT, or else its worktree's."""
    worktree = checkout.project(None)
    if agent is None:
        agent = os.environ.get("SYNCD_AGENT") or worktree
    if not agent.isprintable() or not 0 < len(agent.strip()) <= _LONGEST_NAME:
        hint = f"use one line of up to {_LONGEST_NAME} characters"
        raise UsageError(Code.USAGE, f"{agent[:60]!r} cannot name an agent", hint)
    return Holder(agent.strip(), worktree)


def is_claim_open(head: ContractRecord, visit: str | None) -> bool:
    """Return whether a contract's last record is still the claim `visit`. It may have expired."""
    return head.visit == visit and bool(head.expires)


def parse_seconds(length: int | str, what: str) -> int:
    """Return the seconds in a length such as 90, "30m" or "2h". `what` names it in an error."""
    match = _LENGTH.fullmatch(str(length).strip().lower())
    if match:
        seconds = round(float(match["number"]) * _SECONDS_PER_UNIT[match["unit"]])
        if 1 <= seconds <= _LONGEST_SECONDS:
            return seconds
    hint = "give seconds, or a length such as 30m or 2h"
    raise UsageError(Code.BAD_NUMBER, f"the {what} cannot be `{length}`", hint)
