"""What is wrong with a path once its directives are known."""

from collections.abc import Iterator, Mapping

from syncd.base.codes import Code
from syncd.base.wording import did_you_mean
from syncd.core.check.chains import chain_problems, gate_problems
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.model import keys_of
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import Document, Path
from syncd.core.formats.problems import Problem
from syncd.core.proof.prover import prove


def path_problems(
    name: str, document: Document, directives: Mapping[str, Document]
) -> list[Problem]:
    if is_chain(document):
        return chain_problems(name, document, directives)
    path = build_path(name, document, directives)
    return [*prove(path), *_unknown_keys(path), *gate_problems(document, directives)]


def _unknown_keys(path: Path) -> Iterator[Problem]:
    known = set(keys_of(path.applies_when))
    for step in path.steps.values():
        known.update(step.directive.produces, step.directive.reports, keys_of(step.waits_for))
    for number, step in enumerate(path.steps.values()):
        for place, branch in enumerate(step.branches):
            for key in keys_of(branch.when):
                if key not in known:
                    ways = f"add it to the reports_state of {step.directive.name}, or name it in applies_when"
                    message = f"this branch reads {key}, which nothing in the path sets"
                    pointer = ("steps", number, "branches", place, "when")
                    hint = did_you_mean(key, sorted(known), ways)
                    yield Problem(
                        Code.UNKNOWN_KEY, message, hint, pointer, severity="warning", step=step.id
                    )
