"""Checks a path against the directives that it uses."""

from collections.abc import Iterator, Mapping

from syncd.base.codes import Code
from syncd.base.wording import did_you_mean
from syncd.core.check.chains import check_chain
from syncd.core.check.gates import check_step_gates
from syncd.core.check.placeholders import check_gate_placeholders
from syncd.core.check.scopes import check_scope_directives
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import Path
from syncd.core.formats.problems import Problem
from syncd.core.proof.prover import prove


def check_path(name: str, document: Document, directives: Mapping[str, Document]) -> list[Problem]:
    problems = list(check_gate_placeholders(name, document, directives))
    problems += check_scope_directives(document, directives)
    if is_chain(document):
        return check_chain(name, document, directives) + problems
    path = build_path(name, document, directives)
    problems += check_step_gates(document, directives)
    return [*prove(path), *_check_branch_keys(path), *problems]


def _check_branch_keys(path: Path) -> Iterator[Problem]:
    """Warn of each key that a branch reads and nothing in the path sets."""
    known = set(list_condition_keys(path.applies_when))
    for step in path.steps.values():
        known.update(
            step.directive.produces, step.directive.reports, list_condition_keys(step.waits_for)
        )

    for step_index, step in enumerate(path.steps.values()):
        for branch_index, branch in enumerate(step.branches):
            for key in list_condition_keys(branch.when):
                if key in known:
                    continue
                advice = (
                    f"add it to the reports_state of {step.directive.name}, "
                    "or name it in applies_when"
                )
                yield Problem(
                    Code.UNKNOWN_KEY,
                    f"this branch reads {key}, which nothing in the path sets",
                    did_you_mean(key, sorted(known), advice),
                    ("steps", step_index, "branches", branch_index, "when"),
                    severity="warning",
                    step=step.id,
                )
