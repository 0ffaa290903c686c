"""From valid documents to chains and gates."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence

from syncd.core.definitions.chains.model import AcceptanceCriterion, Chain, Contract, Gate, is_chain
from syncd.core.definitions.paths.build import MAX_RETRIES, directives_named, full_steps
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.suites.assertions import spelt_out

PASS_THRESHOLD = 0.8
GATE_DEFAULTS: Document = {"pass_threshold": PASS_THRESHOLD, "evaluation_enabled": True}


def build_chain(name: str, document: Document, directives: Mapping[str, Document]) -> Chain:
    specification = directives[document["specification"]] if "specification" in document else {}
    musts = musts_of(specification)
    criteria = {
        one.id: one for one in _criteria(specification.get("acceptance_criteria", ()), musts)
    }
    places = {name: place for place, name in enumerate(criteria)}
    tests = _by_requirement(specification.get("acceptance_criteria", ()), "requirement_ids")
    needs = _by_requirement(specification.get("external_dependencies", ()), "required_by")
    contracts = {}
    for written in document["contracts"]:
        delivered = tuple(dict.fromkeys(written.get("requirement_ids", ())))
        named = written.get("criteria", [name for one in delivered for name in tests.get(one, ())])
        owned = [criteria[name] for name in sorted(criteria.keys() & named, key=places.__getitem__)]
        own = _criteria(written.get("acceptance_criteria", ()), musts)
        served = directives[written["directive"]] if "directive" in written else {}
        contracts[written["id"]] = Contract(
            id=written["id"],
            description=written.get("description", served.get("description", "")),
            directive=written.get("directive"),
            spawns=written.get("chain"),
            depends_on=tuple(dict.fromkeys(written.get("depends_on", ()))),
            requirement_ids=delivered,
            needs=tuple(dict.fromkeys(name for one in delivered for name in needs.get(one, ()))),
            max_retries=int(written.get("max_retries", document.get("max_retries", MAX_RETRIES))),
            gate=_gate([] if "chain" in written else owned + own, written, document),
        )
    return Chain(name, document.get("specification"), contracts, document, directives)


def step_gate(path: Document, step_id: str, directives: Mapping[str, Document]) -> Gate:
    return _gate_at(
        path, next(step for step in full_steps(path) if step["id"] == step_id), directives
    )


def gates_of(name: str, path: Document, directive: Callable[[str], Document]) -> list[Gate]:
    directives = {one: directive(one) for one in directives_named(path)}
    if is_chain(path):
        return [
            contract.gate for contract in build_chain(name, path, directives).contracts.values()
        ]
    return [_gate_at(path, step, directives) for step in full_steps(path)]


def is_manual(criterion: Document) -> bool:
    return (
        criterion.get("verification_method", "").lower() == "manual"
        or criterion.get("testable") is False
    )


def _gate_at(path: Document, step: Document, directives: Mapping[str, Document]) -> Gate:
    directive = directives[step["directive"]]
    written = [*directive.get("acceptance_criteria", ()), *step.get("acceptance_criteria", ())]
    return _gate(_criteria(written, musts_of(directive)), step, path)


def _gate(criteria: Sequence[AcceptanceCriterion], own: Document, path: Document) -> Gate:
    settings = ChainMap(own, path, GATE_DEFAULTS)
    return Gate(
        tuple(criteria),
        settings["pass_threshold"],
        tuple(own.get("deliverables", ())),
        settings["evaluation_enabled"],
    )


def musts_of(specification: Document) -> set[str]:
    return {
        one["id"] for one in specification.get("requirements", ()) if one.get("priority") == "must"
    }


def _criteria(written: Iterable[Document], musts: set[str]) -> list[AcceptanceCriterion]:
    return [
        AcceptanceCriterion(
            id=one["id"],
            description=one["description"],
            check=spelt_out(one["check"]) if "check" in one else None,
            weight=one.get("weight", 1),
            is_must=not musts.isdisjoint(one.get("requirement_ids", ())),
            is_manual=is_manual(one),
            document=one,
        )
        for one in written
    ]


def _by_requirement(rows: Iterable[Document], key: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for row in rows:
        for requirement in row.get(key, ()):
            found.setdefault(requirement, []).append(row["id"])
    return found
