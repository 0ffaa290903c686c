"""What is wrong with a chain, or with a step's gate, once the directives are known."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from syncd.base.codes import Code
from syncd.base.wording import clipped, did_you_mean, some
from syncd.core.definitions.chains.build import build_chain, musts_of
from syncd.core.definitions.chains.model import Chain
from syncd.core.definitions.documents import select_text
from syncd.core.definitions.paths.build import full_steps
from syncd.core.definitions.paths.model import Document
from syncd.core.formats.problems import Pointer, Problem

_ROUTES = {
    "contracts.*.requirement_ids.*": "requirement",
    "contracts.*.acceptance_criteria.*.requirement_ids.*": "requirement",
    "contracts.*.criteria.*": "criterion",
}
_MOST_SUGGESTIONS = 50


def chain_problems(
    name: str, document: Document, directives: Mapping[str, Document]
) -> list[Problem]:
    chain = build_chain(name, document, directives)
    if chain.specification and not chain.specified.get("requirements"):
        message = f"`{chain.specification}` has no requirements, so it is not a specification"
        return [
            Problem(
                Code.UNKNOWN_REFERENCE,
                message,
                "give it `requirements`, or name another",
                ("specification",),
            )
        ]
    found = list(_unknown_ids(chain))
    for number, contract in enumerate(chain.contracts.values()):
        found += _clashes(
            [one.id for one in contract.gate.criteria], ("contracts", number, "acceptance_criteria")
        )
    # A misspelt id leaves its requirement uncovered, and that is one mistake.
    return found or list(_uncovered(chain))


def gate_problems(path: Document, directives: Mapping[str, Document]) -> Iterator[Problem]:
    for number, step in enumerate(full_steps(path)):
        directive = directives[step["directive"]]
        criteria = [*directive.get("acceptance_criteria", ()), *step.get("acceptance_criteria", ())]
        yield from _clashes(
            [one["id"] for one in criteria], ("steps", number, "acceptance_criteria")
        )
        known = [one["id"] for one in directive.get("requirements", ())]
        for pointer, name in select_text(step, "acceptance_criteria.*.requirement_ids.*"):
            if name not in known:
                hint = did_you_mean(
                    name, known, f"add it to the requirements of {step['directive']}"
                )
                yield Problem(
                    Code.UNKNOWN_REFERENCE,
                    f"there is no requirement `{name}`",
                    hint,
                    ("steps", number, *pointer),
                )


def covered_requirements(chain: Chain) -> set[str]:
    """Those that a contract delivers, and their ancestors."""
    delivered = (name for contract in chain.contracts.values() for name in contract.requirement_ids)
    return with_ancestors(delivered, chain.specified.get("requirements", ()))


def with_ancestors(names: Iterable[str | None], requirements: Iterable[Document]) -> set[str]:
    parents = {one["id"]: one.get("parent_id") for one in requirements}
    found: set[str] = set()
    for at in names:
        while at and at not in found:
            found.add(at)
            at = parents.get(at)
    return found


def _clashes(ids: Sequence[str], pointer: Pointer) -> Iterator[Problem]:
    for name in sorted(
        {name for name in ids if ids.count(name) > 1} if len(set(ids)) < len(ids) else ()
    ):
        yield Problem(
            Code.DUPLICATE_NAME,
            f"this gate has two criteria `{name}`",
            "give each its own id",
            pointer,
        )


def _unknown_ids(chain: Chain) -> Iterator[Problem]:
    sections = {"requirement": "requirements", "criterion": "acceptance_criteria"}
    known = {
        noun: dict.fromkeys(row["id"] for row in chain.specified.get(key, ()))
        for noun, key in sections.items()
    }
    unknown = [
        (noun, pointer, name)
        for route, noun in _ROUTES.items()
        for pointer, name in select_text(chain.document, route)
        if name not in known[noun]
    ]
    for number, (noun, pointer, name) in enumerate(unknown):
        if chain.specification is None:
            yield Problem(
                Code.UNKNOWN_REFERENCE,
                f"there is no {noun} `{name}`",
                "give the chain a `specification`",
                pointer,
            )
        else:
            hint = f"it has {some(list(known[noun])) or 'none'}"
            hint = did_you_mean(name, known[noun], hint) if number < _MOST_SUGGESTIONS else hint
            yield Problem(
                Code.UNKNOWN_REFERENCE,
                f"{chain.specification} has no {noun} `{name}`",
                hint,
                pointer,
            )


def _uncovered(chain: Chain) -> Iterator[Problem]:
    def problem(message: str, hint: str, is_must: bool) -> Problem:
        return Problem(
            Code.UNCOVERED_REQUIREMENT,
            message,
            hint,
            ("specification",),
            severity="error" if is_must else "warning",
        )

    covered, requirements = covered_requirements(chain), chain.specified.get("requirements", ())
    musts = musts_of(chain.specified)
    for one in requirements:
        if one["id"] not in covered:
            title = f" ({clipped(one['title'], 60)})" if "title" in one else ""
            message = f"no contract delivers the {one.get('priority', 'should')} requirement {one['id']}{title}"
            yield problem(
                message, f"add {one['id']} to a contract's requirement_ids", one["id"] in musts
            )
    tested_by_some = {
        name
        for one in chain.contracts.values()
        if one.gate.criteria or one.spawns
        for name in one.requirement_ids
    }
    for number, contract in enumerate(chain.contracts.values()):
        for name in (
            name
            for name in contract.requirement_ids
            if name in musts and name not in tested_by_some
        ):
            message = f"{contract.id} has no criteria, so it meets the must requirement {name} whatever is handed in"
            hint = f"give {name} a criterion in {chain.specification}"
            yield Problem(
                Code.UNCOVERED_REQUIREMENT, message, hint, ("contracts", number), severity="warning"
            )
    owned = {
        id(one.document) for contract in chain.contracts.values() for one in contract.gate.criteria
    }
    for one in chain.specified.get("acceptance_criteria", ()):
        tested = one.get("requirement_ids", ())
        # One whose requirements have no contract is mended along with them.
        if id(one) not in owned and (not tested or not covered.isdisjoint(tested)):
            message = (
                f"no contract owns the criterion {one['id']} ({clipped(one['description'], 60)})"
            )
            hint = f"add {one['id']} to a contract's `criteria`"
            delivering = [
                each
                for each in chain.contracts.values()
                if not {*tested}.isdisjoint(each.requirement_ids)
            ]
            if delivering and all(each.spawns for each in delivering):
                first = delivering[0]
                hint = (
                    f"{first.id} spawns a chain, so it has no criteria; move {one['id']} into {first.spawns},"
                    " or add it to the `criteria` of a contract that spawns none"
                )
            yield problem(message, hint, not musts.isdisjoint(tested))
