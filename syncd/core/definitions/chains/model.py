"""Chains, their contracts, and the gates that hold work to its criteria."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from syncd.base.canonical import hash_values
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import WALKED_PATHS, list_directive_names
from syncd.core.definitions.state import State
from syncd.core.definitions.suites.assertions import Assertion, hash_assertion


class AcceptanceCriterion(NamedTuple):
    id: str
    description: str
    check: Assertion | None
    weight: float
    is_must: bool  # It tests a requirement whose priority is `must`.
    is_manual: bool
    document: Document

    @property
    def method(self) -> str:
        """Who decides it: a person, its check or the judge."""
        if self.is_manual:
            return "manual"
        return "check" if self.check else "judge"

    @property
    def is_required(self) -> bool:
        return self.is_must or self.check is not None

    @property
    def is_rechecked(self) -> bool:
        """Whether `review --verify` runs it again. That is no part of a gate's `key`."""
        return bool(self.document.get("recheck")) and not self.is_manual


class _GateFields(NamedTuple):
    criteria: tuple[AcceptanceCriterion, ...]
    threshold: float
    deliverables: tuple[str, ...]
    is_enabled: bool
    # The keys that a step's path can have, if a criterion names any. A contract has no state.
    state_keys: frozenset[str] | None = None


class Gate(_GateFields):  # Only a subclass of a named tuple has room to cache `key`.
    """The criteria that the work of a step or a contract must meet."""

    @property
    def is_run(self) -> bool:
        return self.is_enabled and bool(self.criteria)

    @cached_property
    def key(self) -> str | None:
        """A hash of what the gate asks for, if anything. A pass holds while it stays the same."""
        if not self.is_run:
            return None
        criteria = sorted(self.criteria, key=lambda criterion: criterion.id)
        return hash_values([_list_hashed_fields(criterion) for criterion in criteria])[:16]


class Contract(NamedTuple):
    """One piece of a chain's work, which is claimed and finished as a whole."""

    id: str
    description: str
    directive: str | None
    spawns: str | None  # The chain that does this contract's work.
    depends_on: tuple[str, ...]
    requirement_ids: tuple[str, ...]
    needs: tuple[str, ...]  # The ids of external dependencies.
    max_retries: int
    gate: Gate
    independent_of: tuple[str, ...]
    agent: str | None  # Who does it under `syncd run`.
    path: str | None  # What its holder must walk.
    input: State  # What that walk begins with.


class Chain(NamedTuple):
    """A path that has contracts in place of steps."""

    name: str
    specification: str | None
    contracts: Mapping[str, Contract]
    document: Document
    directives: Mapping[str, Document]

    @property
    def specified(self) -> Document:
        """The document of the chain's specification. Empty if it has none."""
        return self.directives[self.specification] if self.specification else {}

    def read_walked_path(self, name: str) -> tuple[Document, dict[str, Document]]:
        """Return a path that a contract names, and its directives, as the chain has them."""
        path = self.document[WALKED_PATHS][name]
        return path, {used: self.directives[used] for used in list_directive_names(path)}


def is_chain(path: Document) -> bool:
    return "contracts" in path


def _list_hashed_fields(criterion: AcceptanceCriterion) -> list[Any]:
    """List what a criterion means. Records hold a hash of this, so it must not change."""
    return [
        criterion.id,
        criterion.description.split(),
        criterion.check and hash_assertion(criterion.check),
        float(criterion.weight),
        criterion.is_must,
        criterion.is_manual,
    ]
