"""Chains, their contracts, and the gates that hold work to its criteria."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from syncd.base.canonical import hashed
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.suites.assertions import Assertion, identity


class AcceptanceCriterion(NamedTuple):
    id: str
    description: str
    check: Assertion | None
    weight: float
    is_must: bool
    is_manual: bool
    document: Document

    @property
    def method(self) -> str:
        return "manual" if self.is_manual else "check" if self.check else "judge"

    @property
    def is_required(self) -> bool:
        return self.is_must or self.check is not None


@dataclass(frozen=True)
class Gate:
    criteria: tuple[AcceptanceCriterion, ...]
    threshold: float
    deliverables: tuple[str, ...]
    is_enabled: bool

    @property
    def is_run(self) -> bool:
        return self.is_enabled and bool(self.criteria)

    @cached_property
    def key(self) -> str | None:
        """A pass holds for as long as this stays the same. None asks for nothing."""
        meant = [
            [
                one.id,
                one.description.split(),
                one.check and identity(one.check),
                float(one.weight),
                one.is_must,
                one.is_manual,
            ]
            for one in sorted(self.criteria, key=lambda one: one.id)
        ]
        return hashed(meant)[:16] if self.is_run else None


@dataclass(frozen=True)
class Contract:
    id: str
    description: str
    directive: str | None
    spawns: str | None
    depends_on: tuple[str, ...]
    requirement_ids: tuple[str, ...]
    needs: tuple[str, ...]  # external dependencies
    max_retries: int
    gate: Gate


@dataclass(frozen=True)
class Chain:
    name: str
    specification: str | None
    contracts: Mapping[str, Contract]
    document: Document
    directives: Mapping[str, Document]

    @property
    def specified(self) -> Document:
        return self.directives[self.specification] if self.specification else {}


def is_chain(path: Document) -> bool:
    return "contracts" in path
