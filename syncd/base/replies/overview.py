"""What `status` returns. It stands apart, as it needs the replies of every feature."""

from typing import TypedDict

from syncd.base.replies.chains import ChainSummary
from syncd.base.replies.core import Conflict, DaemonStatus, IndexStatus, Sharing, WalkSummary
from syncd.base.replies.cover import Unwalked
from syncd.base.replies.evals import SuiteStanding
from syncd.base.replies.instructions import ClientLoad
from syncd.base.replies.triggers import Automation


class Overview(TypedDict):
    project: str
    index: IndexStatus
    daemon: DaemonStatus
    sharing: Sharing
    stale: list[SuiteStanding]
    walks: list[WalkSummary]
    chains: list[ChainSummary]
    automations: list[Automation]
    waiting: list[WalkSummary]
    conflicts: list[Conflict]
    unwalked: list[Unwalked]
    loaded: list[ClientLoad]
