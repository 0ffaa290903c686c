"""Renders plans, and what to do next in a chain."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from syncd.base.wording import counted, format_second, some
from syncd.cli.output.directives import render_directive

if TYPE_CHECKING:
    from syncd.base.replies.chains import Claim, Foundation, PlannedChain
    from syncd.base.replies.core import Position


def render_plan(plan: PlannedChain) -> Iterator[str]:
    if not plan["written"]:
        yield plan["text"].rstrip("\n")
        return
    contracts = plan["contracts"]
    yield f"Wrote {plan['file']}, with {counted(len(contracts), 'contract')}: {some(contracts)}."
    yield f"Read it and commit it; then `syncd claim {plan['chain']}` starts it."


def render_chain_advice(position: Position) -> Iterator[str]:
    chain = position["path"]
    contract = position["contract"]
    name = f"{chain}/{contract['id']}" if contract else chain
    if contract and position["directive"]:
        yield from _render_foundations(contract)
        yield from _render_how_to_hand_in(str(name))
    elif contract and contract["status"] in ("escalated", "waiting"):
        yield f"\nA person decides: syncd resolve {name} --accept|--reject|--retry --reason TEXT"
    elif position["status"] == "stopped":
        yield f"\nA person can let it go on with `syncd start {chain}`."
    elif contract and contract["status"] == "failed":
        yield f"\n`syncd claim {name}` takes up the rework."
    elif position["ready"] and position["status"] != "waiting":
        ready = some(position["ready"], 10)
        yield f"\nReady: {ready}. `syncd claim {chain}` takes one (with --sync, across clones)."


def render_brief(position: Position, project_flag: str) -> Iterator[str]:
    """Render the contract that a walk is for."""
    contract = position["contract"]
    assert contract is not None
    label = f"{contract['chain']}/{contract['id']}"
    until = format_second(contract["expires"] or "")
    yield f"\nThis walk is for {label}, which {contract['agent']} holds until {until} UTC:"
    yield from render_directive(contract["brief"], project_flag)
    yield from _render_foundations(contract)
    if position["status"] == "active":
        yield "\nIts step now:"


def render_hand_in(position: Position) -> Iterator[str]:
    """Render what follows the end of a contract's walk."""
    contract = position["contract"]
    assert contract is not None
    label = f"{contract['chain']}/{contract['id']}"
    if position["status"] == "completed":
        yield from _render_how_to_hand_in(label)
    else:
        yield f"\n`syncd claim {label}` begins another walk; with --release, it gives it back."


def _render_foundations(contract: Claim) -> Iterator[str]:
    if contract["builds_on"]:
        yield "\nIt builds on:"
    for foundation in contract["builds_on"]:
        yield _format_foundation(foundation, contract["id"])


def _render_how_to_hand_in(label: str) -> Iterator[str]:
    yield f"\nCommit the work, then:  syncd done {label}"
    yield f"If you cannot do it:    syncd done {label} --outcome failure --note TEXT"


def _format_foundation(foundation: Foundation, contract_id: str) -> str:
    commit = foundation["commit"][:10]
    if foundation["present"]:
        advice = "this worktree has it"
    elif foundation["fetched"]:
        advice = f"not in this worktree; `git merge {commit}` brings it in"
    else:
        advice = (
            "not in this clone; fetch its branch and merge it, unless it was squashed into yours"
        )
    work = "its last try" if foundation["contract"] == contract_id else foundation["contract"]
    return f"  {work} at {commit}: {advice}"
