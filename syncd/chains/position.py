"""Where a chain stands, and what the agent that holds one of its contracts should do."""

from collections.abc import Iterator
from typing import Any

from syncd.base.errors import Refusal
from syncd.base.replies.chains import ChainSummary, Claim, Foundation
from syncd.base.replies.core import Outcome, Position, Previous
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Chain, Contract
from syncd.core.engine.chain import NEEDS_A_PERSON
from syncd.repo.checkout import Checkout
from syncd.storage.records.journal import Record
from syncd.walks.position import directive_for_agent, evaluation_of, idle


def chain_position(
    checkout: Checkout, name: str, contract: str | None = None, is_holder: bool = False
) -> Position:
    """Of the chain, or with `contract` of that. Instructions go only to its holder."""
    laid = load_chain(checkout, name)
    board = laid.board
    reply = idle(checkout, name, None)
    reply["status"], reply["why"] = laid.overall
    reply["path"], reply["ready"], reply["outdated"] = name, list(board.ready), laid.is_outdated
    if contract:
        _add_contract(checkout, laid, laid.contract(contract), is_holder, reply)
    if reply["status"] == "escalated" and (helper := board.chain.document.get("escalate_to")):
        description = board.chain.directives[helper]["description"]
        reply["options"] = [
            {"directive": helper, "relation": "escalate_to", "description": description}
        ]
    return reply


def next_in_chain(checkout: Checkout, name: str) -> Position:
    worktree = checkout.project(None)
    held = [
        one
        for one, stand in load_chain(checkout, name).board.held.items()
        if stand.worktree == worktree
    ]
    return chain_position(checkout, name, held[0] if held else None, is_holder=True)


def summaries(checkout: Checkout) -> Iterator[ChainSummary]:
    chains = checkout.records().chains
    for name in [one for one in chains.started() if not chains.is_stopped(one)]:
        try:
            laid = load_chain(checkout, name)
        except Refusal as refusal:
            checkout.warn(str(refusal))
            continue
        board = laid.board
        yield {
            "chain": name,
            "status": board.overall[0],
            "passed": board.passed,
            "total": len(board.statuses),
            "ready": len(board.ready),
            "outdated": laid.is_outdated,
            "contracts": [
                {
                    "id": one.id,
                    "description": one.description,
                    "status": status,
                    "agent": board.stand(one.id).agent,
                    "why": board.why(one.id),
                }
                for one in board.chain.contracts.values()
                if (status := board.statuses[one.id]) not in ("pending", "passed")
                or one.id in board.held
                or one.spawns in board.halted
            ],
        }


def _add_contract(
    checkout: Checkout, laid: LoadedChain, contract: Contract, is_holder: bool, reply: Position
) -> None:
    board = laid.board
    head = checkout.records().chains.head(board.chain.name, contract.id) or {}
    status = board.statuses[contract.id]
    is_served = is_holder and contract.id in board.held
    reply["previous"] = (
        _previous(checkout, head) if head.get("work") or head.get("feedback") else None
    )
    reply["contract"] = Claim(
        id=contract.id,
        status=status,
        agent=head.get("agent"),
        expires=head.get("expires") if contract.id in board.held else None,
        failures=head.get("failures", 0),
        max_retries=contract.max_retries,
        commit=head.get("work"),
        builds_on=list(foundations(checkout, laid, contract)) if is_served else [],
    )
    if is_served:
        reply["status"], reply["visit"], reply["directive"] = (
            "active",
            head["visit"],
            _brief(board.chain, contract),
        )
        if head["feedback"]:
            reply["directive"] = {
                **(reply["directive"] or {}),
                "rework_instructions": head["feedback"],
            }
    elif status in NEEDS_A_PERSON:
        reply["status"] = "escalated" if status == "escalated" else "waiting"
    if is_served or status in NEEDS_A_PERSON:
        reply["step"], reply["why"] = contract.id, f"{contract.id} {board.why(contract.id)}"
        reply["why"] += (
            "; a person stopped the chain, so it hands out nothing more" * board.is_stopped
        )
    else:
        reply["why"] = f"{contract.id} {board.why(contract.id)}; {reply['why']}"


def _previous(checkout: Checkout, head: Record) -> Previous:
    outcome: Outcome = (
        "failure" if head["feedback"] and head["status"] not in ("passed", "waiting") else "success"
    )
    evaluation = evaluation_of(checkout.records().chains.evaluation(head["evaluation"]))
    if outcome == "failure" and evaluation and evaluation["passed"]:
        evaluation = None  # A person has since sent the work back.
    return {
        "step": head["contract"],
        "outcome": outcome,
        "note": head["note"],
        "evaluation": evaluation,
    }


def _brief(chain: Chain, contract: Contract) -> dict[str, Any]:
    """The directive, with just the part of the specification that this contract answers for."""
    brief = (
        directive_for_agent(contract.directive, chain.directives[contract.directive])
        if contract.directive
        else {"name": contract.id}
    )
    specified = chain.specified
    own = {
        "requirements": [
            one
            for one in specified.get("requirements", ())
            if one["id"] in contract.requirement_ids
        ],
        "acceptance_criteria": [one.document for one in contract.gate.criteria],
        "constraints": specified.get("constraints"),
        "deliverables": list(contract.gate.deliverables),
    }
    brief = {key: value for key, value in brief.items() if key not in own} | {
        key: value for key, value in own.items() if value
    }
    return brief | {
        "description": contract.description
        or f"Deliver {', '.join(contract.requirement_ids) or contract.id}."
    }


def foundations(checkout: Checkout, laid: LoadedChain, contract: Contract) -> Iterator[Foundation]:
    """What it depends on, and its own last try. A chain that was spawned brings what its own spawner needed."""
    head = checkout.store.head().commit
    board = laid.board
    works = dict(_works(checkout, laid, [*contract.depends_on, contract.id], ""))
    for parent, spawner in (
        () if contract.depends_on else checkout.records().chains.spawners(board.chain.name)
    ):
        above = load_chain(checkout, parent)
        works |= _works(checkout, above, list(above.contract(spawner).depends_on), f"{parent}/")
    for name, commit in works.items():
        yield {
            "contract": name,
            "commit": commit,
            "present": head is not None and checkout.store.contains(head, commit),
            "fetched": checkout.store.has(commit),
        }


def _works(
    checkout: Checkout, laid: LoadedChain, names: list[str], prefix: str, depth: int = 0
) -> Iterator[tuple[str, str]]:
    for name in names:
        if (spawned := laid.board.chain.contracts[name].spawns) and depth < 20:
            below = load_chain(checkout, spawned)
            yield from _works(checkout, below, list(below.board.statuses), f"{spawned}/", depth + 1)
        elif work := laid.board.stand(name).work:
            yield prefix + name, work
