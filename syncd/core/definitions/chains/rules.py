"""What is wrong with contracts, specifications and gates, as far as their own file shows."""

from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.base.cycles import find_dependency_cycles, find_parent_cycles
from syncd.core.definitions.constants import END, SECTIONS
from syncd.core.definitions.documents import Document, Names, select, select_text
from syncd.core.definitions.independence import check_independence
from syncd.core.definitions.names import check_known, check_unique
from syncd.core.definitions.patterns import check_file_pattern
from syncd.core.definitions.suites.agent_rules import refuse_agent_tests
from syncd.core.definitions.suites.rules import check_assertion
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem


def check_contracts(chain: Document) -> Iterator[Problem]:
    if "contracts" not in chain:
        return
    ids = select_text(chain, "contracts.*.id")
    dependencies = select_text(chain, "contracts.*.depends_on.*")
    yield from check_unique(ids, "contract", "give each its own id")
    yield from check_known(dependencies, [contract_id for _, contract_id in ids], "contract")
    for pointer, contract_id in ids:
        if contract_id == END:
            yield Problem(Code.SCHEMA, "`end` is reserved", "choose another id", pointer)
    for pointer, contract in select(chain, "contracts.*"):
        if isinstance(contract, dict) and "set" in contract and "path" not in contract:
            message = "`set` is what a contract's walk begins with, and this one has no `path`"
            hint = "name the path to walk, or remove `set`"
            yield Problem(Code.SCHEMA, message, hint, (*pointer, "set"), on_key=True)
    yield from _check_dependency_cycles(ids, dependencies)
    yield from check_independence(chain, ids, "contract")
    for pointer, pattern in select_text(chain, "contracts.*.deliverables.*"):
        yield from check_file_pattern(pattern, pointer)


def check_specification(directive: Document) -> Iterator[Problem]:
    if directive.keys().isdisjoint(SECTIONS):
        return
    for section in SECTIONS:
        row_ids = select_text(directive, f"{section}.*.id")
        yield from check_unique(row_ids, "row with the id", "give each its own id")
    ids = select_text(directive, "requirements.*.id")
    parents = select_text(directive, "requirements.*.parent_id")
    uses = [
        *parents,
        *select_text(directive, "acceptance_criteria.*.requirement_ids.*"),
        *select_text(directive, "external_dependencies.*.required_by.*"),
    ]
    yield from check_known(uses, [requirement_id for _, requirement_id in ids], "requirement")
    yield from _check_parent_cycles(ids, parents)


def check_gate_assertion(assertion: Any, pointer: Pointer) -> Iterator[Problem]:
    """Check the `check` of an acceptance criterion."""
    yield from check_assertion(assertion, pointer, has_walk=False)
    yield from refuse_agent_tests(assertion, pointer)
    if select(assertion, "max_tokens"):
        message = "a gate cannot know an agent's tokens"
        yield Problem(Code.SCHEMA, message, "use max_tokens in a suite", pointer)
    if select(assertion, "critical"):
        hint = "use `required` on the criterion"
        yield Problem(Code.SCHEMA, "`critical` is for a suite", hint, (*pointer, "critical"))


def _check_dependency_cycles(ids: Names, dependencies: Names) -> Iterator[Problem]:
    pointers: dict[str, dict[str, Pointer]] = {contract_id: {} for _, contract_id in ids}
    for contract_id, pointer, dependency in _pair_with_row_ids(dependencies, ids):
        pointers[contract_id][dependency] = pointer
    order = {contract_id: index for index, contract_id in enumerate(pointers)}
    for cycle in find_dependency_cycles(
        {contract_id: list(named) for contract_id, named in pointers.items()}
    ):
        # Tell it from the contract that comes first in the file, and back to that.
        first = cycle.index(min(cycle, key=order.__getitem__))
        route = [*cycle[first:], *cycle[: first + 1]]
        message = "these contracts wait for each other, so none can start: " + " -> ".join(route)
        hint = "each depends on the next; remove one of those"
        yield Problem(Code.CYCLE, message, hint, pointers[route[0]][route[1]])


def _check_parent_cycles(ids: Names, parents: Names) -> Iterator[Problem]:
    parent_ids = {}
    pointers = {}
    for child, pointer, parent in _pair_with_row_ids(parents, ids):
        parent_ids[child] = parent
        pointers[child] = pointer
    for cycle in find_parent_cycles(parent_ids):
        message = "requirements are their own ancestors: " + " -> ".join([*cycle, cycle[0]])
        hint = "remove `parent_id` from one of them"
        yield Problem(Code.CYCLE, message, hint, pointers[cycle[0]])


def _pair_with_row_ids(names: Names, ids: Names) -> Iterator[tuple[str, Pointer, str]]:
    """Yield each name in a list's rows after the id of its row, if that has one."""
    ids_by_row = {pointer[:2]: row_id for pointer, row_id in ids}
    for pointer, name in names:
        if pointer[:2] in ids_by_row:
            yield ids_by_row[pointer[:2]], pointer, name
