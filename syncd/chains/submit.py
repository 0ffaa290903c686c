"""Hands a contract's work in, and records what its gate makes of it."""

import os
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.locks import evaluating
from syncd.base.replies.core import Outcome, Position
from syncd.base.wording import some
from syncd.chains.changed_files import work_of
from syncd.chains.log import ChainLog, append_to_chain, settle_spawners
from syncd.chains.position import chain_position
from syncd.chains.status import LoadedChain, load_chain, way_to_work
from syncd.core.definitions.chains.model import Contract
from syncd.core.engine.chain import WORKED_ON, demand_of
from syncd.effects.secrets import Masker
from syncd.gates import record as gating
from syncd.gates.deliverables import uncommitted_among
from syncd.gates.run import files_looked_for
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.storage.index.chains.queries import line_of
from syncd.storage.records.journal import Record
from syncd.storage.records.layout import now


def submit_contract(
    checkout: Checkout,
    chain: str,
    name: str,
    outcome: Outcome,
    note: str | None,
    visit: str | None,
    agent: str | None,
) -> Position:
    if outcome == "skip":
        hint = f"`syncd claim {chain}/{name} --release` gives it back"
        raise Refusal(Code.STEP_REQUIRED, "a contract cannot be skipped", hint)
    note = clean_text(note, "note", Masker(checkout.config()))
    with evaluating(checkout.location, chain, name):
        with append_to_chain(checkout) as added:
            laid = load_chain(checkout, chain)
            contract, head = laid.contract(name), added.head(chain, name)
            is_repeat = (
                visit is not None
                and visit == head["visit"]
                and head["event"] in ("evaluate", "pass", "fail")
            )
            if not is_repeat:
                _require_holder(checkout, laid, name, head, visit, agent)
            if not is_repeat and outcome == "failure":
                added.add_failure(
                    chain,
                    contract,
                    "fail",
                    f"The agent gave up: {note or 'it gave no reason.'}",
                    note=note,
                    evaluation=None,
                )
        if not is_repeat and outcome == "success":
            _submit(checkout, laid, contract, head, note)
    settle_spawners(checkout, chain)
    reply = chain_position(checkout, chain, name)
    if is_repeat:
        reply["repeated"] = True
    return reply


def _require_holder(
    checkout: Checkout,
    laid: LoadedChain,
    name: str,
    head: Record,
    visit: str | None,
    agent: str | None,
) -> None:
    """A claim that has run out still counts, until someone else takes the contract."""
    board = laid.board
    label, status = f"{board.chain.name}/{name}", board.statuses[name]
    is_own = head["agent"] == agent if agent else head["worktree"] == checkout.project(None)
    caller = agent or os.environ.get("SYNCD_AGENT", "").strip()
    if not (
        is_own and caller in ("", head["agent"]) and head["expires"] and head["status"] in WORKED_ON
    ):
        message = f"{caller or 'this worktree'} does not hold {label}, which {board.why(name)}"
        raise Refusal(Code.NOT_CLAIMED, message, way_to_work(board, name), status=status)
    if obstacles := board.obstacles(board.chain.contracts[name]):
        raise Refusal(
            Code.NOT_READY,
            f"{label} waits again, for {some(obstacles)}",
            "hand it in after that",
            status=status,
        )
    if visit not in (None, head["visit"]):
        hint = f"the open visit is {head['visit']}; `syncd next` shows it"
        raise Refusal(Code.UNKNOWN_VISIT, f"{visit} is not the present claim of {label}", hint)


def _submit(
    checkout: Checkout, laid: LoadedChain, contract: Contract, claim: Record, note: str | None
) -> None:
    chain, gate = laid.board.chain.name, contract.gate
    patterns = [*gate.deliverables, *files_looked_for(gate)] if gate.deliverables else []
    theirs, others = uncommitted_among(checkout.store, patterns)
    if theirs or checkout.store.head().commit is None:
        message = f"the work is not all committed: {some(theirs, 5) or 'there is no commit'}"
        raise Refusal(
            Code.UNCOMMITTED,
            message,
            "commit it, or have git ignore it; no retry was used",
            files=theirs,
        )
    deliverables = work_of(checkout, laid, contract, claim)
    handed = {
        "work": deliverables.commit,
        "note": note,
        "original_completion_at": claim["original_completion_at"] or now(),
    }
    if not gate.is_run:
        with append_to_chain(checkout) as added:
            _require_same_claim(added, claim)
            added.add_pass(chain, contract, "pass", evaluation=None, **handed)
        return
    gating.require_approved(checkout, gate)
    if others:
        checkout.warn(f"the checks also see what is not committed: {some(others, 3)}")
    with append_to_chain(checkout) as added:
        _require_same_claim(added, claim)
        added.add(
            chain, contract.id, "submit", status="evaluating", expires=now(claim["lease"] or 3600)
        )
    try:
        judged = gating.evaluate(
            checkout, gate, deliverables, contract.description, {}, claim["claimed"] or ""
        )
        if checkout.store.head().commit != deliverables.commit:
            raise Refusal(
                Code.UNCOMMITTED,
                "HEAD moved while the gate ran",
                "hand the work in again; no retry was used",
            )
    except BaseException:
        with append_to_chain(checkout) as added:
            if _is_same_claim(added, claim):
                added.add(
                    chain, contract.id, "abort", status="rework" if claim["feedback"] else "pending"
                )
        raise
    with append_to_chain(checkout) as added:
        _require_same_claim(added, claim)
        about = {
            "path": chain,
            "step": contract.id,
            "project": chain,
            "walk": None,
            "snapshot": laid.snapshot,
        }
        evaluation = judged.drafted(
            checkout, added.journal, **about, specification=laid.board.chain.specification
        )
        record_verdict(added, contract, evaluation, "evaluate", **handed)


def record_verdict(
    added: ChainLog, contract: Contract, evaluation: Record, event: str, **changes: Any
) -> None:
    chain = evaluation["path"]
    added.records.append(evaluation)
    changes |= {"evaluation": evaluation["id"], "criteria": demand_of(contract)}
    if evaluation["status"] == "passed":
        added.add_pass(chain, contract, event, **changes)
    elif evaluation["status"] == "failed":
        added.add_failure(chain, contract, event, evaluation["rework_instructions"], **changes)
    else:
        added.add(chain, contract.id, event, status="waiting", expires=None, **changes)


def _is_same_claim(added: ChainLog, claim: Record) -> bool:
    head = added.head(claim["chain"], claim["contract"])
    return bool(head["visit"] == claim["visit"] and head["expires"])


def _require_same_claim(added: ChainLog, claim: Record) -> None:
    if not _is_same_claim(added, claim):
        message = f"the claim on {line_of(claim)} ended before its work was evaluated"
        raise Refusal(
            Code.NOT_CLAIMED,
            message,
            "nothing was decided; claim with a longer --lease, or renew it as you go",
        )
