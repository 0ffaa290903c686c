"""Chooses which of a gate's criteria to run again, and in which version."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.templates import find_placeholders
from syncd.gates.needs import prepare_criterion


class GateVersions(NamedTuple):
    """One gate, as the work was held to it and as three commits have it. Any may lack it."""

    pinned: Gate | None
    merge_base: Gate | None
    base_tip: Gate | None
    head: Gate | None


def choose_criteria(versions: GateVersions) -> list[Gate]:
    """Return each criterion to run again, as a gate that has it alone.

    The base's tip says which the base wants. They are run as the merge base words them, since HEAD
    may lack a script that a later version needs.
    """
    pinned, merge_base, base_tip, head = map(_split_gate, versions)
    wanted_by_base = _list_marked(base_tip)
    wanted = wanted_by_base | _list_marked(pinned) | _list_marked(head)

    chosen = []
    for name, gate in pinned.items():
        if name in wanted:
            is_current = name in head and _identify(head[name]) == _identify(gate)
            chosen.append(gate if is_current else merge_base.get(name, gate))
    for name, gate in merge_base.items():
        if name in wanted_by_base:
            chosen.append(gate)
    return list({_identify(gate): gate for gate in chosen}.values())


def list_needed_keys(gate: Gate) -> set[str]:
    """Return the keys of the state that a gate's criteria name."""
    names = find_placeholders([criterion.document for criterion in gate.criteria])
    return set(names).intersection(gate.state_keys or ())


def _split_gate(gate: Gate | None) -> dict[str, Gate]:
    return {part.criteria[0].id: part for part in _list_repeatable_parts(gate)}


def _list_repeatable_parts(gate: Gate | None) -> Iterator[Gate]:
    if gate is None or not gate.is_run:
        return
    for criterion in gate.criteria:
        if not criterion.is_manual and prepare_criterion(criterion).kind != "max_duration_ms":
            yield gate._replace(criteria=(criterion,))


def _list_marked(parts: dict[str, Gate]) -> set[str]:
    return {name for name, gate in parts.items() if gate.criteria[0].is_rechecked}


def _identify(part: Gate) -> tuple[str, str, tuple[str, ...]]:
    criterion = prepare_criterion(part.criteria[0])
    return criterion.key, criterion.identity, part.deliverables
