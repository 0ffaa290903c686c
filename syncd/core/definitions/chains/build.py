"""Builds chains and gates from valid documents."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence

from syncd.core.definitions.chains.model import AcceptanceCriterion, Chain, Contract, Gate, is_chain
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import (
    GATE_DEFAULTS,
    MAX_RETRIES,
    build_path,
    expand_steps,
    list_directive_names,
)
from syncd.core.definitions.suites.assertions import expand_assertion


class _Specification:
    """A chain's specification, indexed for what its contracts take from it."""

    def __init__(self, document: Document) -> None:
        criteria = document.get("acceptance_criteria", ())
        dependencies = document.get("external_dependencies", ())
        self._must_ids = find_must_ids(document)
        self._criteria = {row["id"]: _build_criterion(row, self._must_ids) for row in criteria}
        self._order = {criterion_id: index for index, criterion_id in enumerate(self._criteria)}
        self._criterion_ids = _group_by_requirement(criteria, "requirement_ids")
        self._dependency_ids = _group_by_requirement(dependencies, "required_by")

    def list_criteria(self, contract: Document) -> list[AcceptanceCriterion]:
        """List the criteria that a contract names, or else its requirements', and then its own."""
        if "criteria" in contract:
            ids = contract["criteria"]
        else:
            ids = _collect_ids(self._criterion_ids, contract)
        ordered_ids = sorted(self._criteria.keys() & ids, key=self._order.__getitem__)
        inherited = [self._criteria[criterion_id] for criterion_id in ordered_ids]
        own = contract.get("acceptance_criteria", ())
        return inherited + [_build_criterion(row, self._must_ids) for row in own]

    def list_dependency_ids(self, contract: Document) -> tuple[str, ...]:
        return _collect_ids(self._dependency_ids, contract)


def build_chain(name: str, document: Document, directives: Mapping[str, Document]) -> Chain:
    specification_name = document.get("specification")
    specification = _Specification(directives[specification_name] if specification_name else {})
    contracts = {
        contract["id"]: _build_contract(contract, document, specification, directives)
        for contract in document["contracts"]
    }
    return Chain(name, specification_name, contracts, document, directives)


def build_step_gate(path: Document, step_id: str, directives: Mapping[str, Document]) -> Gate:
    step = next(step for step in expand_steps(path) if step["id"] == step_id)
    return _build_step_gate(step, path, directives)


def build_gates(name: str, path: Document, directive: Callable[[str], Document]) -> list[Gate]:
    """Build the gate of each step or contract. `directive` loads one by its name."""
    directives = {used: directive(used) for used in list_directive_names(path)}
    if is_chain(path):
        chain = build_chain(name, path, directives)
        return [contract.gate for contract in chain.contracts.values()]
    return [_build_step_gate(step, path, directives) for step in expand_steps(path)]


def is_manual(criterion: Document) -> bool:
    """Return whether a person must decide a criterion."""
    method = criterion.get("verification_method", "")
    return method.lower() == "manual" or criterion.get("testable") is False


def find_must_ids(specification: Document) -> set[str]:
    """Return the ids of the requirements whose priority is `must`."""
    requirements = specification.get("requirements", ())
    return {row["id"] for row in requirements if row.get("priority") == "must"}


def _build_contract(
    contract: Document,
    chain: Document,
    specification: _Specification,
    directives: Mapping[str, Document],
) -> Contract:
    directive = directives[contract["directive"]] if "directive" in contract else {}
    default_description: str = directive.get("description", "")
    default_retries: int = chain.get("max_retries", MAX_RETRIES)
    # A contract that spawns a chain is held to that chain's gates.
    criteria = [] if "chain" in contract else specification.list_criteria(contract)
    return Contract(
        id=contract["id"],
        description=contract.get("description", default_description),
        directive=contract.get("directive"),
        spawns=contract.get("chain"),
        depends_on=_drop_repeats(contract.get("depends_on", ())),
        requirement_ids=_drop_repeats(contract.get("requirement_ids", ())),
        needs=specification.list_dependency_ids(contract),
        max_retries=int(contract.get("max_retries", default_retries)),
        gate=_build_gate(criteria, contract, chain),
        independent_of=_drop_repeats(contract.get("independent_of", ())),
        agent=contract.get("agent"),
        path=contract.get("path"),
        input=contract.get("set", {}),
    )


def _build_step_gate(step: Document, path: Document, directives: Mapping[str, Document]) -> Gate:
    directive = directives[step["directive"]]
    must_ids = find_must_ids(directive)
    rows = [*directive.get("acceptance_criteria", ()), *step.get("acceptance_criteria", ())]
    gate = _build_gate([_build_criterion(row, must_ids) for row in rows], step, path)
    keys = _list_state_keys(path, directives) if "${" in repr(rows) else ()
    return gate._replace(state_keys=frozenset(keys))


def _list_state_keys(document: Document, directives: Mapping[str, Document]) -> list[str]:
    """List the keys that a path's steps set, or that it needs from outside."""
    path = build_path("", document, directives)
    keys = [*list_condition_keys(path.applies_when), *list_condition_keys(path.invariant)]
    for call in path.calls.values():
        keys += [*list_condition_keys(call.applies_when), *list_condition_keys(call.invariant)]
    for step in path.steps.values():
        keys += [*step.directive.produces, *step.directive.reports]
        keys += list_condition_keys(step.waits_for)
        keys += list_condition_keys(step.directive.requires)
    return keys


def _build_gate(criteria: Sequence[AcceptanceCriterion], owner: Document, path: Document) -> Gate:
    """Build the gate of `owner`, a step or a contract, whose settings override its path's."""
    settings = ChainMap(owner, path, GATE_DEFAULTS)
    return Gate(
        criteria=tuple(criteria),
        threshold=settings["pass_threshold"],
        deliverables=tuple(owner.get("deliverables", ())),
        is_enabled=settings["evaluation_enabled"],
    )


def _build_criterion(row: Document, must_ids: set[str]) -> AcceptanceCriterion:
    return AcceptanceCriterion(
        id=row["id"],
        description=row["description"],
        check=expand_assertion(row["check"]) if "check" in row else None,
        weight=row.get("weight", 1),
        is_must=not must_ids.isdisjoint(row.get("requirement_ids", ())),
        is_manual=is_manual(row),
        document=row,
    )


def _group_by_requirement(rows: Iterable[Document], key: str) -> dict[str, list[str]]:
    """Map each requirement to the ids of the rows that list it under `key`."""
    row_ids: dict[str, list[str]] = {}
    for row in rows:
        for requirement_id in row.get(key, ()):
            row_ids.setdefault(requirement_id, []).append(row["id"])
    return row_ids


def _collect_ids(by_requirement: dict[str, list[str]], contract: Document) -> tuple[str, ...]:
    """Collect the ids that belong to any of a contract's requirements."""
    return _drop_repeats(
        row_id
        for requirement_id in contract.get("requirement_ids", ())
        for row_id in by_requirement.get(requirement_id, ())
    )


def _drop_repeats(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids))
