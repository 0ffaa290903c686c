"""Make contracts that cover a specification, from any grouping of its requirements."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from syncd.base.cycles import find_dependency_cycles, sort_by_dependencies
from syncd.base.wording import free_name, some, unaccented
from syncd.core.definitions.documents import Document

_LONGEST_ID = 40


class Group(NamedTuple):
    """Some requirements that are to become one contract."""

    name: str
    description: str
    requirement_ids: list[str]
    depends_on: list[str]  # Other groups, by name.


class Plan(NamedTuple):
    contracts: list[Document]  # In an order that they can be worked in.
    repairs: list[str]  # What was wrong with the groups, and what was done about it.


def group_by_requirement(specification: Document) -> list[Group]:
    """Make a group for each requirement, except one that is only the sum of its children.

    A child depends on its nearest ancestor that has a group.
    """
    requirements = {requirement["id"]: requirement for requirement in specification["requirements"]}
    parents = {requirement.get("parent_id") for requirement in requirements.values()}
    referenced = _list_referenced(specification)
    groups = []
    for name, requirement in requirements.items():
        if name in parents and name not in referenced:
            continue
        ancestor = requirement.get("parent_id")
        while ancestor and ancestor not in referenced:
            ancestor = requirements[ancestor].get("parent_id")
        groups.append(Group(name, _describe(requirement), [name], [ancestor] if ancestor else []))
    return groups


def build_contracts(specification: Document, groups: Sequence[Group]) -> Plan:
    """Turn groups into contracts. A model may have made them, so their faults are repaired."""
    repairs: list[str] = []
    by_name = _merge_groups(specification, groups, repairs)
    _add_missing_groups(specification, by_name, repairs)
    dependencies = _break_cycles(by_name.values(), repairs)
    ids = _choose_ids(specification, by_name)
    contracts = [
        {
            "id": ids[name],
            "description": by_name[name].description,
            "depends_on": [ids[dependency] for dependency in dependencies[name]],
            "requirement_ids": by_name[name].requirement_ids,
        }
        for name in sort_by_dependencies(dependencies)
    ]
    unassigned = _assign_criteria(specification, contracts)
    if unassigned:
        contracts.append(_build_acceptance_contract(contracts, unassigned))
    return Plan([_drop_empty_fields(contract) for contract in contracts], repairs)


def _list_referenced(specification: Document) -> set[str]:
    """List the requirements that a criterion or an external dependency names."""
    names: set[str] = set()
    for criterion in specification.get("acceptance_criteria", ()):
        names.update(criterion.get("requirement_ids", ()))
    for dependency in specification.get("external_dependencies", ()):
        names.update(dependency.get("required_by", ()))
    return names


def _describe(requirement: Document) -> str:
    parts = [requirement.get("title"), requirement.get("description")]
    return ": ".join(filter(None, parts)) or f"Deliver {requirement['id']}."


def _merge_groups(
    specification: Document, groups: Sequence[Group], repairs: list[str]
) -> dict[str, Group]:
    """Merge groups of the same name, and drop what they name that does not exist."""
    requirements = {requirement["id"] for requirement in specification["requirements"]}
    names = {group.name for group in groups}
    merged: dict[str, Group] = {}
    for group in groups:
        earlier = merged.get(group.name, Group(group.name, "", [], []))
        merged[group.name] = group._replace(
            requirement_ids=_keep(earlier.requirement_ids + group.requirement_ids, requirements),
            depends_on=_keep(earlier.depends_on + group.depends_on, names - {group.name}),
        )

    invented = {name for group in groups for name in group.requirement_ids} - requirements
    if invented:
        repairs.append(f"{some(sorted(invented))} is not in the specification, and was left out")
    unknown = {name for group in groups for name in group.depends_on} - names
    if unknown:
        repairs.append(f"{some(sorted(unknown))} is not a contract, so nothing depends on it")
    return merged


def _keep(names: list[str], allowed: Container[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name in allowed]


def _add_missing_groups(
    specification: Document, groups: dict[str, Group], repairs: list[str]
) -> None:
    covered = {name for group in groups.values() for name in group.requirement_ids}
    missing = [group for group in group_by_requirement(specification) if group.name not in covered]
    if missing:
        names = some([group.name for group in missing])
        repairs.append(f"{names} had no contract, and was given its own")
    for group in missing:
        if group.name in groups:
            groups[group.name].requirement_ids.append(group.name)
        else:
            groups[group.name] = group._replace(depends_on=[])


def _break_cycles(groups: Iterable[Group], repairs: list[str]) -> dict[str, list[str]]:
    """Return what each group depends on, with no cycle left."""
    dependencies = {group.name: group.depends_on for group in groups}
    for cycle in find_dependency_cycles(dependencies):
        route = " -> ".join([*cycle, cycle[0]])
        repairs.append(f"{route} was a cycle, so those contracts now depend on nothing in it")
        for name in cycle:
            dependencies[name] = [other for other in dependencies[name] if other not in cycle]
    # Cycles that overlap are not all reported at once.
    while True:
        remaining = next(find_dependency_cycles(dependencies), None)
        if not remaining:
            return dependencies
        dependencies[remaining[0]] = []


def _choose_ids(specification: Document, names: Iterable[str]) -> dict[str, str]:
    """Give each group an id. One that is named after a requirement gets it from that title."""
    requirements = specification["requirements"]
    titles = {requirement["id"]: requirement.get("title", "") for requirement in requirements}
    ids: dict[str, str] = {}
    for name in names:
        slug = _slugify(titles.get(name, "")) or _slugify(name) or "contract"
        ids[name] = _choose_free_id(slug, ids.values())
    return ids


def _assign_criteria(specification: Document, contracts: list[Document]) -> list[str]:
    """Give each criterion to one contract, and return those that belong to none.

    A criterion that spans several contracts can be met only by the last, which must then follow
    the others.
    """
    positions: dict[str, set[int]] = defaultdict(set)
    for position, contract in enumerate(contracts):
        for name in contract["requirement_ids"]:
            positions[name].add(position)

    assigned: dict[int, list[str]] = defaultdict(list)
    relieved: set[int] = set()
    unassigned = []
    for criterion in specification.get("acceptance_criteria", ()):
        names = criterion.get("requirement_ids", ())
        spanned = sorted({position for name in names for position in positions[name]})
        if not spanned:
            unassigned.append(criterion["id"])
            continue
        *earlier, last = spanned
        assigned[last].append(criterion["id"])
        relieved.update(earlier)
        needed = contracts[last]["depends_on"] + [contracts[index]["id"] for index in earlier]
        contracts[last]["depends_on"] = list(dict.fromkeys(needed))

    # By default a contract has all the criteria of its requirements, so these must list theirs.
    for position in relieved:
        contracts[position]["criteria"] = assigned[position]
    return unassigned


def _build_acceptance_contract(contracts: list[Document], criteria: list[str]) -> Document:
    """Build a last contract, for the criteria that are about the whole."""
    ids = [contract["id"] for contract in contracts]
    followed = {name for contract in contracts for name in contract["depends_on"]}
    return {
        "id": _choose_free_id("acceptance", ids),
        "description": "Meet the criteria of the whole.",
        "depends_on": [name for name in ids if name not in followed],
        "criteria": criteria,
    }


def _drop_empty_fields(contract: Document) -> Document:
    # An empty `criteria` means none, where no `criteria` means all.
    return {key: value for key, value in contract.items() if value or key == "criteria"}


def _slugify(words: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", unaccented(words))[:_LONGEST_ID].strip("_")


def _choose_free_id(slug: str, taken: Iterable[str]) -> str:
    return free_name(slug, {*taken, "end"})
