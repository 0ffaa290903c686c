"""Build the reply that says where a chain stands, and what a contract's holder should do."""

from typing import Any

from syncd.base.hints import Call, Hint
from syncd.base.replies.chains import Claim
from syncd.base.replies.core import Position, Previous
from syncd.chains.foundations import list_foundations
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Chain, Contract
from syncd.core.engine.chain import NEEDS_A_PERSON
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord
from syncd.walks.manual_only import offer_escalation
from syncd.walks.position import build_idle_position, build_position, directive_for_agent
from syncd.walks.project import Project


def chain_position(
    checkout: Checkout, name: str, contract: str | None = None, *, is_holder: bool = False
) -> Position:
    """Describe a chain, or one of its contracts. Instructions go only to the contract's holder."""
    chain = load_chain(checkout, name)
    reply = build_idle_position(checkout, name)
    reply["status"] = chain.status
    reply["why"] = chain.why
    reply["path"] = name
    reply["ready"] = list(chain.state.ready)
    reply["outdated"] = chain.is_outdated
    if contract:
        _add_contract(reply, checkout, chain, chain.require_contract(contract), is_holder=is_holder)
        if reply["directive"] and chain.definition.contracts[contract].path:
            return _describe_walk(checkout, reply)
    way_out = chain.definition.document.get("escalate_to")
    if reply["status"] == "escalated" and way_out:
        description = chain.definition.directives[way_out]["description"]
        reply["options"] = offer_escalation(checkout.definitions(), way_out, description)
    return reply


def next_in_chain(checkout: Checkout, name: str) -> Position:
    """Describe the contract that this worktree holds in a chain, or else the chain."""
    worktree = checkout.project(None)
    for contract, claim in load_chain(checkout, name).state.held.items():
        if claim.worktree == worktree:
            return chain_position(checkout, name, contract, is_holder=True)
    return chain_position(checkout, name)


def add_walked_contract(checkout: Checkout, position: Position, claim: ContractRecord) -> Position:
    """Add to the reply about a walk the contract that it is for."""
    chain = load_chain(checkout, claim.chain)
    contract = chain.definition.contracts.get(claim.contract)
    if contract is None or contract.path is None:
        return position  # The chain was pinned anew.
    held = build_idle_position(checkout, chain.name)
    _add_contract(held, checkout, chain, contract, is_holder=True)
    if contract.id not in chain.state.held:
        renew = Call("claim", claim.label)
        checkout.warn(Hint(f"the claim on {claim.label} has run out; ", renew, " renews it"))
        return {**position, "warnings": checkout.warnings}
    return _join_replies(position, held, chain)


def _describe_walk(checkout: Checkout, held: Position) -> Position:
    """Turn the reply for a contract's holder into one about the contract's walk."""
    chain = load_chain(checkout, held["project"])
    head = checkout.records().chains.contract_head(chain.name, str(held["step"]))
    if head.walk is None:
        checkout.warn(Hint("it now takes a walk, which ", Call("claim", head.label), " begins"))
        return {**held, "warnings": checkout.warnings}
    project = Project(checkout, head.worktree)
    position = build_position(project, checkout.definitions(), project.load_snapshot())
    return _join_replies(position, held, chain)


def _join_replies(walk: Position, held: Position, chain: LoadedChain) -> Position:
    assert held["contract"] is not None and held["directive"] is not None
    contract: Claim = {**held["contract"], "chain": chain.name, "brief": held["directive"]}
    label = f"{chain.name}/{contract['id']}"
    reply: Position = {**walk, "contract": contract}
    reply["confirm"] = walk["confirm"] or held["confirm"]
    reply["warnings"] = list(dict.fromkeys([*walk["warnings"], *held["warnings"]]))
    wanted_path = chain.definition.contracts[contract["id"]].path
    if walk["path"] != wanted_path or walk["status"] == "stopped":
        reply["why"] += f"; to hand {label} in takes a new walk, which claiming it again begins"
    elif walk["status"] == "completed":
        reply["why"] += f"; commit the work, and hand {label} in"
    if walk["step"] is None:
        reply["options"] = []
    return reply


def _add_contract(
    reply: Position, checkout: Checkout, chain: LoadedChain, contract: Contract, *, is_holder: bool
) -> None:
    state = chain.state
    head = checkout.records().chains.contract_head(chain.name, contract.id)
    status = state.statuses[contract.id]
    is_held = contract.id in state.held
    is_callers = is_holder and is_held

    reply["previous"] = _describe_last_try(checkout, head)
    reply["contract"] = Claim(
        id=contract.id,
        status=status,
        agent=head.agent,
        expires=head.expires if is_held else None,
        failures=head.failures,
        max_retries=contract.max_retries,
        commit=head.work,
        builds_on=list_foundations(checkout, chain, contract) if is_callers else [],
    )

    why = f"{contract.id} {state.why(contract.id)}"
    if is_callers:
        reply["status"] = "active"
        reply["visit"] = head.visit
        reply["directive"] = _build_instructions(
            checkout, chain.definition, contract, head.feedback
        )
        if contract.directive and checkout.definitions().is_manual_only(contract.directive):
            reply["confirm"] = True
            why += f"; only a person may invoke {contract.directive}"
        reply["warnings"] = checkout.warnings
    elif status in NEEDS_A_PERSON:
        reply["status"] = "escalated" if status == "escalated" else "waiting"
    else:
        reply["why"] = f"{why}; {chain.why}"
        return
    if state.is_stopped:
        why += "; a person stopped the chain, so it hands out nothing more"
    reply["step"] = contract.id
    reply["why"] = why


def _describe_last_try(checkout: Checkout, head: ContractRecord) -> Previous | None:
    if not head.work and not head.feedback:
        return None
    has_failed = bool(head.feedback) and head.status not in ("passed", "waiting")
    evaluation = checkout.records().chains.find_evaluation(head.evaluation)
    if has_failed and evaluation and evaluation.passed:
        evaluation = None  # A person has since sent the work back.
    return Previous(
        step=head.contract,
        outcome="failure" if has_failed else "success",
        note=head.note,
        evaluation=evaluation.to_reply() if evaluation else None,
    )


def _build_instructions(
    checkout: Checkout, chain: Chain, contract: Contract, feedback: str | None
) -> dict[str, Any]:
    """Return the contract's directive, with only its own part of the specification."""
    directive: dict[str, Any] = {"name": contract.id}
    if contract.directive:
        document = chain.directives[contract.directive]
        directive = directive_for_agent(checkout, contract.directive, document)

    requirements = [
        requirement
        for requirement in chain.specified.get("requirements", ())
        if requirement["id"] in contract.requirement_ids
    ]
    own_part = {
        "requirements": requirements,
        "acceptance_criteria": [criterion.document for criterion in contract.gate.criteria],
        "constraints": chain.specified.get("constraints"),
        "deliverables": list(contract.gate.deliverables),
        "independent_of": list(contract.independent_of),
    }
    instructions = {key: value for key, value in directive.items() if key not in own_part}
    instructions |= {key: value for key, value in own_part.items() if value}

    subject = ", ".join(contract.requirement_ids) or contract.id
    instructions["description"] = contract.description or f"Deliver {subject}."
    if feedback:
        instructions["rework_instructions"] = feedback
    return instructions
