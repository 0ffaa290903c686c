"""From each requirement, through its criteria and their contracts, to the evidence."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from syncd.base.errors import Refusal
from syncd.base.replies.chains import Coverage, CoverageRow
from syncd.base.wording import first_line, printable, some
from syncd.chains.status import load_chain, split_contract
from syncd.core.check.chains import covered_requirements, with_ancestors
from syncd.core.definitions.chains.model import AcceptanceCriterion, Contract
from syncd.core.definitions.paths.model import Document
from syncd.core.engine.chain import ChainState
from syncd.core.render.phrases import person
from syncd.repo.checkout import Checkout

Verified = dict[tuple[str, str | None], tuple[Literal["passed", "failed", "error"], str]]


def coverage(checkout: Checkout, chain: str, *, verify: bool = False) -> Coverage:
    """A row for each requirement, criterion and contract that meet. `verify` runs every check again at HEAD."""
    laid = load_chain(checkout, split_contract(chain)[0])
    board = laid.board
    if laid.is_outdated:
        name = board.chain.name
        checkout.warn(
            f"this is {name} as it is pinned; `syncd start {name} --refresh` takes up HEAD's changes"
        )
    matrix = _Matrix(checkout, board, _verify(checkout, board) if verify else {})
    requirements = board.chain.specified.get("requirements", [])
    rows = [row for requirement in (*requirements, None) for row in matrix.rows_of(requirement)]
    return {
        "chain": board.chain.name,
        "status": laid.overall[0],
        "specification": board.chain.specification,
        "requirements": len(requirements),
        "met": _met(requirements, rows),
        "rows": rows,
    }


class _Matrix:
    def __init__(self, checkout: Checkout, board: ChainState, verified: Verified) -> None:
        self._board, self._verified, self._chains = board, verified, checkout.records().chains
        self._covered = covered_requirements(board.chain)
        self._owned: dict[str | None, list[tuple[Contract, AcceptanceCriterion]]] = {}
        self._delivering: dict[str | None, list[Contract]] = {}
        self._orphans: dict[str | None, list[Document]] = {}
        owned = set()
        for contract in board.chain.contracts.values():
            for name in contract.requirement_ids or (None,):
                self._delivering.setdefault(name, []).append(contract)
            for criterion in contract.gate.criteria:
                owned.add(id(criterion.document))
                for name in criterion.document.get("requirement_ids") or (None,):
                    self._owned.setdefault(name, []).append((contract, criterion))
        for written in board.chain.specified.get("acceptance_criteria", ()):
            for name in () if id(written) in owned else written.get("requirement_ids") or (None,):
                self._orphans.setdefault(name, []).append(written)

    def rows_of(self, requirement: Document | None) -> Iterator[CoverageRow]:
        name = requirement["id"] if requirement else None
        owned, orphans = self._owned.get(name, []), self._orphans.get(name, [])
        for contract, criterion in owned:
            yield self._row(requirement, criterion.document, contract, criterion.method)
        yield from (self._row(requirement, written, None, None) for written in orphans)
        for contract in self._delivering.get(name, ()):
            if not any(owner is contract for owner, _ in owned) and (
                name or not contract.gate.criteria
            ):
                yield self._row(requirement, None, contract, None)
        if name and name not in self._covered and not owned and not orphans:
            yield self._row(requirement, None, None, None)

    def _row(
        self,
        requirement: Document | None,
        criterion: Document | None,
        contract: Contract | None,
        method: str | None,
    ) -> CoverageRow:
        row = CoverageRow(
            requirement=requirement["id"] if requirement else None,
            title=requirement.get("title") if requirement else None,
            priority=requirement.get("priority", "should") if requirement else None,
            criterion=criterion["id"] if criterion else None,
            description=criterion["description"] if criterion else None,
            method=method,
            contract=contract.id if contract else None,
            status=self._board.statuses[contract.id] if contract else None,
            verdict="not evaluated" if contract else "uncovered",
            evidence=None,
            evaluation=None,
            commit=self._board.stand(contract.id).work if contract else None,
            verified=None,
        )
        if contract and criterion:
            self._add_verdict(row, contract, criterion["id"])
        if contract and (again := self._verified.get((contract.id, row["criterion"]))):
            row["verified"] = again[0]
            row["evidence"] = row["evidence"] if again[0] == "passed" else f"At HEAD: {again[1]}"
        return row

    def _add_verdict(self, row: CoverageRow, contract: Contract, criterion: str) -> None:
        head = self._chains.head(self._board.chain.name, contract.id) or {}
        # A verdict on criteria that have since changed says nothing of these.
        is_current = head.get("criteria") == contract.gate.key
        evaluation = self._chains.evaluation(head.get("evaluation")) if is_current else None
        results: list[Any] = evaluation["criteria_results"] if evaluation else []
        if evaluation and (
            result := next((one for one in results if one["criterion_id"] == criterion), None)
        ):
            row["evaluation"] = evaluation["id"]
            row["evidence"] = " ".join(
                [result["feedback"], *(f'"{quote}"' for quote in result["evidence"])]
            )
            if result["passed"] is not None:
                row["verdict"] = "passed" if result["passed"] else "failed"
            elif row["status"] == "waiting":
                row["verdict"] = "waiting"
        if (
            row["status"] == "passed"
            and head.get("event") == "accept"
            and row["verdict"] != "passed"
            and not (evaluation and evaluation["status"] == "passed")
        ):
            row["verdict"], row["evidence"] = (
                "overridden",
                f"{person(head['author'])} accepted it: {head['note']}",
            )
        elif (
            row["verdict"] == "passed"
            and head.get("feedback")
            and evaluation
            and evaluation["status"] == "passed"
        ):
            row["verdict"], row["evidence"] = "not evaluated", first_line(head["feedback"])


def _met(requirements: list[Document], rows: list[CoverageRow]) -> list[str]:
    def is_good(row: CoverageRow) -> bool:
        is_shown = row["verdict"] in ("passed", "overridden") or row["criterion"] is None
        return row["status"] == "passed" and is_shown and row["verified"] in (None, "passed")

    unmet = with_ancestors((row["requirement"] for row in rows if not is_good(row)), requirements)
    return [one["id"] for one in requirements if one["id"] not in unmet]


def _verify(checkout: Checkout, board: ChainState, above: tuple[str, ...] = ()) -> Verified:
    """A contract that spawns a chain has no criterion, and stands as the first of that chain's checks not to pass."""
    found, above = _run_checks(checkout, board), (*above, board.chain.name)
    for contract in board.chain.contracts.values():
        if contract.spawns and contract.spawns not in above:
            below = _verify(checkout, load_chain(checkout, contract.spawns).board, above)
            for (name, criterion), (status, evidence) in below.items():
                where = f"{contract.spawns}/{name}" + f" {criterion}" * bool(criterion)
                found[contract.id, None] = status, f"{where}: {evidence}"
                if status != "passed":
                    break
    return found


def _run_checks(checkout: Checkout, board: ChainState) -> Verified:
    from syncd.chains.changed_files import stand_in_for_base
    from syncd.effects.commands import Place
    from syncd.gates.deliverables import Deliverables, collect
    from syncd.gates.run import HandedIn, as_tested, run_check
    from syncd.repo.revisions import load_revision, world_of
    from syncd.storage.git.diffs import later_names

    world = world_of(checkout, load_revision(checkout, "HEAD"))
    checks = {
        contract.id: [
            one
            for one in map(
                as_tested, (one for one in contract.gate.criteria if one.method == "check")
            )
            if one.kind not in ("judge", "max_duration_ms")
        ]
        for contract in board.chain.contracts.values()
    }
    world.trust.require(
        *(one.command for tested in checks.values() for one in tested if one.command)
    )
    found: Verified = {}
    with _files_of_head(checkout) as top:
        for name, tested in checks.items():
            head = checkout.records().chains.head(board.chain.name, name) or {}
            evaluation = checkout.records().chains.evaluation(head.get("evaluation"))
            judged = evaluation["deliverables"] if evaluation else {}
            began = judged.get("base") or head.get("base") or checkout.store.head().commit
            patterns = board.chain.contracts[name].gate.deliverables
            moved = later_names(
                checkout.store, judged.get("commit"), judged.get("files", ()) if tested else ()
            )
            files = [*judged["files"], *filter(None, moved.values())] if "files" in judged else None
            deleted = [printable(file) for file, later in moved.items() if later is None]
            if tested and judged and not patterns and began and not checkout.store.has(began):
                began = stand_in_for_base(
                    checkout, head, checkout.store.head().commit, judged["files"]
                )
            try:
                deliverables = (
                    collect(checkout.store, patterns, began, True, files) if tested else None
                )
            except Refusal:
                deliverables = None
            work = HandedIn(
                deliverables or Deliverables("", {}, None, None, []), Place(top, top), "", 0
            )
            for one in tested:
                result = run_check(world, one, work)
                found[name, one.key] = (
                    "passed"
                    if result["status"] == "pass"
                    else "failed"
                    if result["status"] == "fail"
                    else "error",
                    result["evidence"]
                    + (f"; HEAD lacks what was judged: {some(deleted)}" if deleted else ""),
                )
    return found


@contextmanager
def _files_of_head(checkout: Checkout) -> Iterator[str]:
    """The work tree if it is clean, since what is installed there may be needed."""
    from syncd.gates.deliverables import uncommitted_among
    from syncd.storage.git.exports import export

    commit = checkout.store.head().commit
    if commit is None or not uncommitted_among(checkout.store, ())[0]:
        yield checkout.location.top
        return
    checkout.warn("the work tree differs from HEAD, so the checks ran in a copy of that commit")
    with tempfile.TemporaryDirectory(prefix="syncd-", ignore_cleanup_errors=True) as folder:
        yield export(checkout.location, commit, folder)
