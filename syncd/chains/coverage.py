"""Trace each requirement through its criteria and their contracts to the evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from syncd.base.hints import Call, Hint
from syncd.base.replies.chains import Coverage, CoverageRow
from syncd.base.wording import first_line
from syncd.chains.status import load_chain, split_contract
from syncd.core.check.chains import covered_requirements, with_ancestors
from syncd.core.definitions.chains.model import AcceptanceCriterion, Contract
from syncd.core.definitions.documents import Document
from syncd.core.engine.chain import ChainState, criteria_key
from syncd.core.render.phrases import author_name
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord, EvaluationRecord

if TYPE_CHECKING:
    from syncd.chains.verify import Verifications

RequirementId = str | None  # None stands for whatever belongs to no requirement.
AssignedCriterion = tuple[Contract, AcceptanceCriterion]


def coverage(checkout: Checkout, chain: str, *, verify: bool = False) -> Coverage:
    """Return a row for each requirement, criterion and contract that meet.

    `verify` runs every check again at HEAD.
    """
    name, _ = split_contract(chain)
    loaded = load_chain(checkout, name)
    if loaded.is_outdated:
        refresh = Call("start", loaded.name, refresh=True)
        warning = f"this is {loaded.name} as it is pinned; "
        checkout.warn(Hint(warning, refresh, " takes up HEAD's changes"))

    verifications: Verifications = {}
    if verify:
        from syncd.chains.verify import verify_chain  # Slow to import.

        verifications = verify_chain(checkout, loaded.definition)

    matrix = _Matrix(checkout, loaded.state, verifications)
    requirements = loaded.definition.specified.get("requirements", [])
    rows = [row for requirement in (*requirements, None) for row in matrix.build_rows(requirement)]
    return Coverage(
        chain=loaded.name,
        status=loaded.status,
        specification=loaded.definition.specification,
        requirements=len(requirements),
        met=_list_met(requirements, rows),
        rows=rows,
    )


class _Matrix:
    """A chain's contracts and criteria, arranged by requirement."""

    def __init__(
        self, checkout: Checkout, state: ChainState, verifications: "Verifications"
    ) -> None:
        self._state = state
        self._verifications = verifications
        # A contract has a row for each of its criteria, and they all read the same records.
        chains = checkout.records().chains
        self._read_head = cache(chains.contract_head)
        self._find_evaluation = cache(chains.find_evaluation)
        self._covered = covered_requirements(state.chain)
        self._contracts: dict[RequirementId, list[Contract]] = defaultdict(list)
        self._criteria: dict[RequirementId, list[AssignedCriterion]] = defaultdict(list)
        self._unassigned: dict[RequirementId, list[Document]] = defaultdict(list)

        assigned = set()  # By identity, as a contract's own criteria have ids too.
        for contract in state.chain.contracts.values():
            for name in contract.requirement_ids or [None]:
                self._contracts[name].append(contract)
            for criterion in contract.gate.criteria:
                assigned.add(id(criterion.document))
                for name in _list_requirement_ids(criterion.document):
                    self._criteria[name].append((contract, criterion))
        for document in state.chain.specified.get("acceptance_criteria", ()):
            if id(document) not in assigned:
                for name in _list_requirement_ids(document):
                    self._unassigned[name].append(document)

    def build_rows(self, requirement: Document | None) -> Iterator[CoverageRow]:
        name = requirement["id"] if requirement else None
        criteria = self._criteria[name]
        unassigned = self._unassigned[name]
        for contract, criterion in criteria:
            yield self._build_contract_row(requirement, contract, criterion)
        for document in unassigned:
            yield _build_uncovered_row(requirement, document)

        listed = {contract.id for contract, _ in criteria}
        for contract in self._contracts[name]:
            if contract.id not in listed and (name or not contract.gate.criteria):
                yield self._build_contract_row(requirement, contract, None)
        if name and name not in self._covered and not criteria and not unassigned:
            yield _build_uncovered_row(requirement, None)

    def _build_contract_row(
        self,
        requirement: Document | None,
        contract: Contract,
        criterion: AcceptanceCriterion | None,
    ) -> CoverageRow:
        row = _build_uncovered_row(requirement, criterion.document if criterion else None)
        row["contract"] = contract.id
        row["status"] = self._state.statuses[contract.id]
        row["verdict"] = "not evaluated"
        row["commit"] = self._state.contract_state(contract.id).work
        if criterion:
            row["method"] = criterion.method
            head = self._read_head(self._state.chain.name, contract.id)
            evaluation = None
            # A verdict on criteria that have since changed says nothing of these.
            if head.criteria == criteria_key(contract):
                evaluation = self._find_evaluation(head.evaluation)
            if evaluation:
                _add_gate_verdict(row, evaluation, criterion.document["id"])
            _add_persons_decision(row, head, evaluation)

        verification = self._verifications.get((contract.id, row["criterion"]))
        if verification:
            row["verified"] = verification.status
            if verification.status != "passed":
                row["evidence"] = f"At HEAD: {verification.evidence}"
        return row


def _list_requirement_ids(criterion: Document) -> Sequence[RequirementId]:
    return criterion.get("requirement_ids") or [None]


def _build_uncovered_row(requirement: Document | None, criterion: Document | None) -> CoverageRow:
    return CoverageRow(
        requirement=requirement["id"] if requirement else None,
        title=requirement.get("title") if requirement else None,
        priority=requirement.get("priority", "should") if requirement else None,
        criterion=criterion["id"] if criterion else None,
        description=criterion["description"] if criterion else None,
        method=None,
        contract=None,
        status=None,
        verdict="uncovered",
        evidence=None,
        evaluation=None,
        commit=None,
        verified=None,
    )


def _add_gate_verdict(row: CoverageRow, evaluation: EvaluationRecord, criterion: str) -> None:
    result = evaluation.find_result(criterion)
    if result is None:
        return
    quotes = [f'"{quote}"' for quote in result.evidence]
    row["evaluation"] = evaluation.id
    row["evidence"] = " ".join([result.feedback, *quotes])
    if result.passed is not None:
        row["verdict"] = "passed" if result.passed else "failed"
    elif row["status"] == "waiting":
        row["verdict"] = "waiting"


def _add_persons_decision(
    row: CoverageRow, head: ContractRecord, evaluation: EvaluationRecord | None
) -> None:
    """Show where a person overruled the gate, by accepting work or by sending it back."""
    has_passed_gate = evaluation is not None and evaluation.status == "passed"
    was_accepted = row["status"] == "passed" and head.event == "accept"
    if was_accepted and not has_passed_gate and row["verdict"] != "passed":
        row["verdict"] = "overridden"
        row["evidence"] = f"{author_name(head.author)} accepted it: {head.note}"
    elif head.feedback and has_passed_gate and row["verdict"] == "passed":
        row["verdict"] = "not evaluated"
        row["evidence"] = first_line(head.feedback)


def _list_met(requirements: list[Document], rows: list[CoverageRow]) -> list[str]:
    lacking = [row["requirement"] for row in rows if not _is_satisfied(row)]
    unmet = with_ancestors(lacking, requirements)
    return [requirement["id"] for requirement in requirements if requirement["id"] not in unmet]


def _is_satisfied(row: CoverageRow) -> bool:
    has_evidence = row["verdict"] in ("passed", "overridden") or row["criterion"] is None
    return row["status"] == "passed" and has_evidence and row["verified"] in (None, "passed")
