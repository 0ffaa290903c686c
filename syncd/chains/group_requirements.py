"""Makes contracts that cover a specification, from any grouping of its requirements."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from syncd.base.cycles import in_order, loops
from syncd.base.wording import free_name, some, unaccented
from syncd.core.definitions.paths.model import Document

_LONGEST_ID = 40


class Group(NamedTuple):
    name: str
    description: str
    requirement_ids: list[str]
    depends_on: list[str]  # other groups, by name


def one_for_each(specification: Document, only: Container[str] | None = None) -> list[Group]:
    """A requirement that is just the sum of its children needs no contract. A child follows a parent that has one."""
    requirements = {one["id"]: one for one in specification["requirements"]}
    tested = {
        name
        for one in specification.get("acceptance_criteria", ())
        for name in one.get("requirement_ids", ())
    }
    tested |= {
        name
        for one in specification.get("external_dependencies", ())
        for name in one.get("required_by", ())
    }
    parents = {one.get("parent_id") for one in requirements.values()}
    needed = [name for name in requirements if name in tested or name not in parents]
    groups = []
    for name in needed if only is None else [name for name in needed if name in only]:
        one, above = requirements[name], requirements[name].get("parent_id")
        while above and above not in tested:
            above = requirements[above].get("parent_id")
        said = (
            ": ".join(filter(None, [one.get("title"), one.get("description")]))
            or f"Deliver {name}."
        )
        groups.append(Group(name, said, [name], [above] if above and only is None else []))
    return groups


def contracts_from(
    specification: Document, groups: Sequence[Group]
) -> tuple[list[Document], list[str]]:
    """The contracts, in an order that can be worked, and what had to be mended in the groups."""
    titles = {one["id"]: one.get("title", "") for one in specification["requirements"]}
    groups, mended = _mended(specification, groups)
    ids: dict[str, str] = {}
    for group in groups:
        ids[group.name] = _free_id(titles.get(group.name, ""), group.name, ids.values())
    needs = {group.name: list(group.depends_on) for group in groups}
    for loop in loops(needs):
        mended.append(
            f"{' -> '.join([*loop, loop[0]])} was a cycle, so those contracts now depend on nothing in it"
        )
        needs |= {name: [one for one in needs[name] if one not in loop] for name in loop}
    while more := next(loops(needs), None):
        needs[more[0]] = []
    by_name = {group.name: group for group in groups}
    contracts = [
        {
            "id": ids[name],
            "description": by_name[name].description,
            "depends_on": [ids[one] for one in needs[name]],
            "requirement_ids": by_name[name].requirement_ids,
        }
        for name in in_order(needs)
    ]
    _share_out_criteria(specification, contracts)
    return [
        {key: value for key, value in one.items() if value or key == "criteria"}
        for one in contracts
    ], mended


def _mended(specification: Document, groups: Sequence[Group]) -> tuple[list[Group], list[str]]:
    known, names = (
        {one["id"] for one in specification["requirements"]},
        {group.name for group in groups},
    )
    kept: dict[str, Group] = {}
    for group in groups:
        earlier = kept.get(group.name, Group("", "", [], []))
        kept[group.name] = group._replace(
            requirement_ids=[
                one
                for one in dict.fromkeys(earlier.requirement_ids + group.requirement_ids)
                if one in known
            ],
            depends_on=[
                one
                for one in dict.fromkeys(earlier.depends_on + group.depends_on)
                if one in names and one != group.name
            ],
        )
    mended = []
    if invented := sorted({one for group in groups for one in group.requirement_ids} - known):
        mended.append(f"{some(invented)} is not in the specification, and was left out")
    if strange := sorted({one for group in groups for one in group.depends_on} - names):
        mended.append(f"{some(strange)} is not a contract, so nothing depends on it")
    if missing := one_for_each(
        specification, known - {one for group in kept.values() for one in group.requirement_ids}
    ):
        mended.append(
            f"{some([group.name for group in missing])} had no contract, and was given its own"
        )
    for group in missing:
        if group.name in kept:
            kept[group.name].requirement_ids.append(group.name)
        kept.setdefault(group.name, group)
    return list(kept.values()), mended


def _share_out_criteria(specification: Document, contracts: list[Document]) -> None:
    """A criterion that spans several contracts can be met only by the last, which must then follow the others."""
    delivering: dict[str, list[int]] = {}
    for place, contract in enumerate(contracts):
        for name in contract["requirement_ids"]:
            delivering.setdefault(name, []).append(place)
    owned: dict[int, list[str]] = {}
    relieved, general = set(), []
    for criterion in specification.get("acceptance_criteria", ()):
        places = sorted(
            {
                place
                for name in criterion.get("requirement_ids", ())
                for place in delivering.get(name, ())
            }
        )
        if not places:
            general.append(criterion["id"])
            continue
        *others, last = places
        owned.setdefault(last, []).append(criterion["id"])
        relieved.update(others)
        contracts[last]["depends_on"] = list(
            dict.fromkeys(contracts[last]["depends_on"] + [contracts[one]["id"] for one in others])
        )
    for place in relieved:
        contracts[place]["criteria"] = owned.get(place, [])
    if general:
        followed = {name for contract in contracts for name in contract["depends_on"]}
        ends = [contract["id"] for contract in contracts if contract["id"] not in followed]
        name = _free_id("acceptance", "", (contract["id"] for contract in contracts))
        contracts.append(
            {
                "id": name,
                "description": "Meet the criteria of the whole.",
                "depends_on": ends,
                "criteria": general,
            }
        )


def _free_id(title: str, otherwise: str, taken: Iterable[str]) -> str:
    stems = (
        re.sub(r"[^a-z0-9]+", "_", unaccented(words))[:_LONGEST_ID].strip("_")
        for words in (title, otherwise, "contract")
    )
    return free_name(next(filter(None, stems)), {*taken, "end"})
