"""What an agent gets of a directive that only a person may invoke."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Option
from syncd.storage.index.definitions.queries import Definitions


def refuse_manual_only(name: str) -> Refusal:
    message = f"only a person may invoke `{name}`"
    return Refusal(Code.MANUAL_ONLY, message, "leave it, or tell the user that it may help")


def offer_escalation(definitions: Definitions, name: str, description: str) -> list[Option]:
    """Offer a path's `escalate_to`, unless an agent may not take it."""
    if definitions.is_manual_only(name):
        return []
    return [Option(directive=name, relation="escalate_to", description=description)]
