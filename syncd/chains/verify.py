"""Run a chain's checks again at HEAD, for `syncd coverage --verify`. Nothing is recorded."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from syncd.base.wording import printable, some
from syncd.chains.changed_files import replace_lost_base
from syncd.chains.status import load_chain
from syncd.core.definitions.chains.model import Chain, Contract
from syncd.effects.place import Place
from syncd.effects.runtime import Runtime
from syncd.gates.collect import collect_committed, names_files
from syncd.gates.criteria import Submission, grade_criterion
from syncd.gates.deliverables import Deliverables
from syncd.gates.needs import TEXTLESS_KINDS, FindInputs, prepare_criterion
from syncd.gates.rerun import check_out_head, explain_unmatched, explain_unread
from syncd.grading.criteria import Criterion
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import build_runtime, load_revision
from syncd.storage.git.diffs import follow_renames

Status = Literal["passed", "failed", "error"]

_STATUSES: Mapping[str, Status] = {"pass": "passed", "fail": "failed", "error": "error"}


class Verification(NamedTuple):
    status: Status
    evidence: str


Verifications = dict[tuple[str, str | None], Verification]  # By contract and criterion.


class _WorkAtHead(NamedTuple):
    deliverables: Deliverables
    deleted: list[str]  # The files that were judged, and that HEAD lacks.


def verify_chain(
    checkout: Checkout, chain: Chain, ancestors: tuple[str, ...] = ()
) -> Verifications:
    """Run the checks of a chain, and of those that it spawns.

    A contract that spawns a chain has no criterion. It stands as the first of that chain's checks
    not to pass.
    """
    verifications = _run_checks(checkout, chain)
    lineage = (*ancestors, chain.name)
    for contract in chain.contracts.values():
        if not contract.spawns or contract.spawns in lineage:
            continue
        child = load_chain(checkout, contract.spawns).definition
        for (name, criterion), result in verify_chain(checkout, child, lineage).items():
            where = f"{contract.spawns}/{name}"
            if criterion:
                where += f" {criterion}"
            evidence = f"{where}: {result.evidence}"
            verifications[contract.id, None] = Verification(result.status, evidence)
            if result.status != "passed":
                break
    return verifications


def _run_checks(checkout: Checkout, chain: Chain) -> Verifications:
    revision = load_revision(checkout, "HEAD")
    runtime = build_runtime(checkout, revision)
    checks = {
        name: _list_repeatable_checks(contract, revision.find_inputs)
        for name, contract in chain.contracts.items()
    }
    commands = [check.command for name in checks for check in checks[name] if check.command]
    runtime.trust.require(*commands)

    verifications: Verifications = {}
    with check_out_head(checkout) as top:
        for name, contract in chain.contracts.items():
            if not checks[name]:
                continue
            work = _collect_at_head(checkout, chain, contract)
            for check in checks[name]:
                verifications[name, check.key] = _run_check(runtime, check, work, Place(top, top))
    return verifications


def _run_check(runtime: Runtime, check: Criterion, work: _WorkAtHead, place: Place) -> Verification:
    deliverables = work.deliverables
    reads_text = check.kind not in TEXTLESS_KINDS
    if reads_text and deliverables.unread:
        return Verification("error", explain_unread(deliverables))

    result = grade_criterion(runtime, check, Submission(deliverables, place))
    status = _STATUSES[result.status]
    evidence = result.evidence
    if reads_text and deliverables.unmatched and status == "passed":
        status = "error"
        evidence = explain_unmatched(deliverables)
    if work.deleted:
        evidence += f"; HEAD lacks what was judged: {some(work.deleted)}"
    return Verification(status, evidence)


def _list_repeatable_checks(contract: Contract, find_inputs: FindInputs) -> list[Criterion]:
    criteria = contract.gate.criteria
    checks = [
        prepare_criterion(criterion, find_inputs)
        for criterion in criteria
        if criterion.method == "check"
    ]
    return [check for check in checks if check.kind not in ("judge", "max_duration_ms")]


def _collect_at_head(checkout: Checkout, chain: Chain, contract: Contract) -> _WorkAtHead:
    """Collect a contract's work as HEAD has it, following the files that have been renamed."""
    store = checkout.store
    chains = checkout.records().chains
    last = chains.contract_head(chain.name, contract.id)
    evaluation = chains.find_evaluation(last.evaluation)
    patterns = contract.gate.deliverables
    head = store.head().commit

    began = last.base or head
    files = None
    deleted = []
    if evaluation:
        judged = evaluation.deliverables
        new_names = follow_renames(store, judged.commit, judged.files)
        files = [*judged.files, *filter(None, new_names.values())]
        deleted = [printable(file) for file, new_name in new_names.items() if new_name is None]
        began = judged.base or began
        if not names_files(patterns) and began and not store.has(began):
            began = replace_lost_base(checkout, last, head, judged.files)

    return _WorkAtHead(collect_committed(store, patterns, began, only=files), deleted)
