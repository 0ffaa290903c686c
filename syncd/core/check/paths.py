"""Checks a path against the directives that it uses."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from syncd.base.codes import Code
from syncd.core.check.chains import check_chain
from syncd.core.check.gates import check_step_gates
from syncd.core.check.placeholders import check_gate_placeholders
from syncd.core.check.scopes import check_scope_directives
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import build_path, expand_steps
from syncd.core.definitions.paths.calls import restore_written
from syncd.core.definitions.paths.model import Path, Step
from syncd.core.formats.problems import Problem
from syncd.core.proof.prover import prove


def check_path(
    name: str,
    document: Document,
    directives: Mapping[str, Document],
    faulty_callees: Collection[str] = (),
) -> list[Problem]:
    """Check a chain, or an expanded path. `faulty_callees` have had their own errors reported."""
    problems = list(check_gate_placeholders(name, document, directives))
    problems += check_scope_directives(document, directives)
    if is_chain(document):
        return check_chain(name, document, directives) + problems
    path = build_path(name, document, directives)
    problems += check_step_gates(document, directives)
    return [
        *prove(path, faulty_callees=faulty_callees),
        *_check_branch_keys(path),
        *keep_own_problems(document, problems),
    ]


def keep_own_problems(document: Document, problems: Iterable[Problem]) -> Iterator[Problem]:
    """Point each problem of an expanded step at its place in the file.

    Those of steps inside a call are dropped, as the called path reports them in its own file.
    """
    if "calls" not in document:
        yield from problems
        return
    written = expand_steps(restore_written(document))
    positions = {step["id"]: position for position, step in enumerate(written)}
    for problem in problems:
        _, index, *within = problem.pointer
        position = positions.get(document["steps"][index]["id"])
        if position is not None:
            yield problem._replace(pointer=("steps", position, *within))


def _check_branch_keys(path: Path) -> Iterator[Problem]:
    """Warn of each key that a branch reads and nothing in the path sets."""
    known = set(list_condition_keys(path.applies_when))
    for step in path.steps.values():
        known.update(
            step.directive.produces, step.directive.reports, list_condition_keys(step.waits_for)
        )

    for position, member_id in enumerate(path.members):
        member = path.steps.get(member_id) or path.calls[member_id]
        setter = member.directive.name if isinstance(member, Step) else f"a step of {member.path}"
        advice = f"add it to the reports_state of {setter}, or name it in applies_when"
        for branch_index, branch in enumerate(member.branches):
            for key in list_condition_keys(branch.when):
                if key in known:
                    continue
                yield Problem(
                    Code.UNKNOWN_KEY,
                    f"this branch reads {key}, which nothing in the path sets",
                    advice,
                    ("steps", position, "branches", branch_index, "when"),
                    severity="warning",
                    step=member.id,
                ).suggest(key, known)
