"""Checks a chain against its specification."""

from collections.abc import Iterable, Iterator, Mapping

from syncd.base.codes import Code
from syncd.base.wording import clipped, some
from syncd.core.check.gates import check_criterion_ids
from syncd.core.definitions.chains.build import build_chain, find_must_ids
from syncd.core.definitions.chains.model import Chain, is_chain
from syncd.core.definitions.conditions.model import explain_failure, list_condition_keys
from syncd.core.definitions.documents import Document, select_text
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.state import keep_project_keys
from syncd.core.engine.transitions import entry_conditions
from syncd.core.formats.problems import MAX_SUGGESTIONS, Problem

# Where a chain names rows of its specification, and what it names there.
_ROUTES = {
    "contracts.*.requirement_ids.*": "requirement",
    "contracts.*.acceptance_criteria.*.requirement_ids.*": "requirement",
    "contracts.*.criteria.*": "criterion",
}
_SECTIONS = {"requirement": "requirements", "criterion": "acceptance_criteria"}


def check_chain(name: str, document: Document, directives: Mapping[str, Document]) -> list[Problem]:
    chain = build_chain(name, document, directives)
    if chain.specification and not chain.specified.get("requirements"):
        message = f"`{chain.specification}` has no requirements, so it is not a specification"
        hint = "give it `requirements`, or name another"
        return [Problem(Code.UNKNOWN_REFERENCE, message, hint, ("specification",))]

    problems = list(_check_references(chain))
    for index, contract in enumerate(chain.contracts.values()):
        ids = [criterion.id for criterion in contract.gate.criteria]
        problems += check_criterion_ids(ids, ("contracts", index, "acceptance_criteria"))
    if problems:
        # A misspelt id leaves its requirement uncovered, and that is one mistake.
        return problems

    covered = covered_requirements(chain)
    musts = find_must_ids(chain.specified)
    return [
        *_check_walk_inputs(chain),
        *_find_undelivered_requirements(chain, covered, musts),
        *_find_untested_musts(chain, musts),
        *_find_unowned_criteria(chain, covered, musts),
    ]


def check_walked_paths(
    references: Iterable[Reference], paths: Mapping[str, Document]
) -> Iterator[Problem]:
    """Find the contracts whose `path` is a chain."""
    for _, name, pointer in references:
        if is_chain(paths[name]):
            message = f"`{name}` is a chain, and a contract can walk only a path that has steps"
            yield Problem(Code.UNKNOWN_REFERENCE, message, "to spawn it, write `chain`", pointer)


def covered_requirements(chain: Chain) -> set[str]:
    """The requirements that a contract delivers, and their ancestors."""
    delivered = [name for contract in chain.contracts.values() for name in contract.requirement_ids]
    return with_ancestors(delivered, chain.specified.get("requirements", ()))


def with_ancestors(names: Iterable[str | None], requirements: Iterable[Document]) -> set[str]:
    parents = {requirement["id"]: requirement.get("parent_id") for requirement in requirements}
    found: set[str] = set()
    for name in names:
        while name and name not in found:
            found.add(name)
            name = parents.get(name)
    return found


def _check_references(chain: Chain) -> Iterator[Problem]:
    """Find the requirements and criteria that a chain names and its specification lacks."""
    known = {
        noun: dict.fromkeys(row["id"] for row in chain.specified.get(section, ()))
        for noun, section in _SECTIONS.items()
    }
    unknown = [
        (noun, pointer, name)
        for route, noun in _ROUTES.items()
        for pointer, name in select_text(chain.document, route)
        if name not in known[noun]
    ]
    for count, (noun, pointer, name) in enumerate(unknown):
        if chain.specification is None:
            message = f"there is no {noun} `{name}`"
            hint = "give the chain a `specification`"
        else:
            message = f"{chain.specification} has no {noun} `{name}`"
            hint = f"it has {some(list(known[noun])) or 'none'}"
        problem = Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer)
        if chain.specification is not None and count < MAX_SUGGESTIONS:
            problem = problem.suggest(name, known[noun])
        yield problem


def _check_walk_inputs(chain: Chain) -> Iterator[Problem]:
    """Find the contracts whose `set` does not let their walk start."""
    for index, contract in enumerate(chain.contracts.values()):
        if contract.path is None:
            continue
        path = build_path(contract.path, *chain.read_walked_path(contract.path))
        for name, condition in entry_conditions(path).items():
            if condition.holds(contract.input):
                continue
            open_keys = set(list_condition_keys(condition)) - contract.input.keys()
            if keep_project_keys(dict.fromkeys(open_keys, True)):
                continue  # The claimer's project may have them from before.
            needs = " and ".join(explain_failure(condition, contract.input))
            yield Problem(
                Code.UNMET_REQUIREMENT,
                f"{contract.id} cannot start its walk of {path.name}, whose {name} needs {needs}",
                "give the contract a `set` that meets it",
                ("contracts", index, "path"),
                # Before a claim, someone may still set the other keys by hand.
                severity="warning" if open_keys else "error",
            )


def _find_undelivered_requirements(
    chain: Chain, covered: set[str], musts: set[str]
) -> Iterator[Problem]:
    for requirement in chain.specified.get("requirements", ()):
        name = requirement["id"]
        if name in covered:
            continue
        priority = requirement.get("priority", "should")
        message = f"no contract delivers the {priority} requirement {name}"
        if "title" in requirement:
            message += f" ({clipped(requirement['title'], 60)})"
        hint = f"add {name} to a contract's requirement_ids"
        yield _coverage_problem(message, hint, is_must=name in musts)


def _find_untested_musts(chain: Chain, musts: set[str]) -> Iterator[Problem]:
    tested: set[str] = set()
    for contract in chain.contracts.values():
        if contract.gate.criteria or contract.spawns:
            tested.update(contract.requirement_ids)

    for index, contract in enumerate(chain.contracts.values()):
        for name in contract.requirement_ids:
            if name in musts and name not in tested:
                yield Problem(
                    Code.UNCOVERED_REQUIREMENT,
                    f"{contract.id} has no criteria, "
                    f"so it meets the must requirement {name} whatever is handed in",
                    f"give {name} a criterion in {chain.specification}",
                    ("contracts", index),
                    severity="warning",
                )


def _find_unowned_criteria(chain: Chain, covered: set[str], musts: set[str]) -> Iterator[Problem]:
    # By identity, as a contract's own criterion may have the same id as one of the specification.
    owned = {
        id(criterion.document)
        for contract in chain.contracts.values()
        for criterion in contract.gate.criteria
    }
    for criterion in chain.specified.get("acceptance_criteria", ()):
        if id(criterion) in owned:
            continue
        tested = set(criterion.get("requirement_ids", ()))
        if tested and tested.isdisjoint(covered):
            continue  # Its requirements have no contract, and it is mended along with them.
        description = clipped(criterion["description"], 60)
        message = f"no contract owns the criterion {criterion['id']} ({description})"
        hint = _advise_on_owner(chain, criterion["id"], tested)
        yield _coverage_problem(message, hint, is_must=not tested.isdisjoint(musts))


def _advise_on_owner(chain: Chain, criterion: str, tested: set[str]) -> str:
    delivering = [
        contract
        for contract in chain.contracts.values()
        if not tested.isdisjoint(contract.requirement_ids)
    ]
    if delivering and all(contract.spawns for contract in delivering):
        first = delivering[0]
        return (
            f"{first.id} spawns a chain, so it has no criteria; "
            f"move {criterion} into {first.spawns}, "
            "or add it to the `criteria` of a contract that spawns none"
        )
    return f"add {criterion} to a contract's `criteria`"


def _coverage_problem(message: str, hint: str, *, is_must: bool) -> Problem:
    return Problem(
        Code.UNCOVERED_REQUIREMENT,
        message,
        hint,
        ("specification",),
        severity="error" if is_must else "warning",
    )
