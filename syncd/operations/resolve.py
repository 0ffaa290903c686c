"""The operation that records a person's decision on a step or a contract. No agent has it."""

from collections.abc import Mapping
from typing import get_args

from syncd.base.assignment import require_unassigned
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.core import Position, Value
from syncd.chains.resolve import Decision, resolve_contract
from syncd.effects.secrets import Masker
from syncd.operations.contract_walks import add_contract
from syncd.operations.target import ContractTarget, resolve_target
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.walks.log import append_to_project, require_latest
from syncd.walks.position import build_position
from syncd.walks.project import Project
from syncd.walks.resolve import resolve_step


def resolve(
    checkout: Checkout,
    step: str,
    decision: Decision,
    reason: str,
    *,
    set: Mapping[str, Value] | None = None,
    project: str | None = None,
    after: str | None = None,
) -> Position:
    """Decide on a step or CHAIN/CONTRACT that is escalated, or that waits for a person's verdict.

    Accept it, reject it, or have it tried again with its failures forgotten. With `after`, refuse
    unless that record is still the latest of the project or the contract.
    """
    require_unassigned(checkout.location, "decide for a person")
    clean_reason = clean_text(reason, "reason", Masker(checkout.config()))
    if decision not in get_args(Decision) or clean_reason is None:
        choices = Hint(Option("accept"), ", ", Option("reject"), " or ", Option("retry"))
        hint = Hint("give ", choices, ", with ", Option("reason", "TEXT"))
        raise UsageError(Code.USAGE, "a decision needs a reason", hint)

    target = resolve_target(checkout, step, project, follow_claims=False)
    if isinstance(target, ContractTarget):
        if set:
            message = "a chain has no state, so a contract reports nothing"
            raise Refusal(Code.BAD_REPORT, message, Hint("leave ", Option("set"), " out"))
        chain, contract = target
        return resolve_contract(checkout, chain, contract, decision, clean_reason, after)

    definitions = checkout.definitions()
    with append_to_project(checkout, target.project) as log:
        require_latest(log.head, after)
        if log.walk is None:
            _require_not_contract(log, target.step)
        snapshot = resolve_step(log, target.step, decision, clean_reason, set or {})
    return add_contract(checkout, build_position(log, definitions, snapshot))


def _require_not_contract(project: Project, name: str) -> None:
    """Tell someone who left the chain out of a contract's name how to write it."""
    chains = project.records.chains.find_claiming_chains(None, name)
    if chains:
        message = f"{name} is a contract, and no step of a walk"
        raise Refusal(Code.NO_WALK, message, f"write {chains[0]}/{name}")
