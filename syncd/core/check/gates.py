"""Checks the criteria of a gate, which come from a directive and from a step or a contract."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from syncd.base.codes import Code
from syncd.core.definitions.documents import Document, select_text
from syncd.core.definitions.paths.build import expand_steps
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem


def check_step_gates(path: Document, directives: Mapping[str, Document]) -> Iterator[Problem]:
    for index, step in enumerate(expand_steps(path)):
        directive = directives[step["directive"]]
        criteria = [*directive.get("acceptance_criteria", ()), *step.get("acceptance_criteria", ())]
        ids = [criterion["id"] for criterion in criteria]
        yield from check_criterion_ids(ids, ("steps", index, "acceptance_criteria"))

        requirements = [requirement["id"] for requirement in directive.get("requirements", ())]
        for pointer, name in select_text(step, "acceptance_criteria.*.requirement_ids.*"):
            if name not in requirements:
                advice = f"add it to the requirements of {step['directive']}"
                yield Problem(
                    Code.UNKNOWN_REFERENCE,
                    f"there is no requirement `{name}`",
                    advice,
                    ("steps", index, *pointer),
                ).suggest(name, requirements)


def check_criterion_ids(ids: Sequence[str], pointer: Pointer) -> Iterator[Problem]:
    """Find the ids that stand in one gate more than once."""
    if len(set(ids)) == len(ids):
        return
    for name, count in sorted(Counter(ids).items()):
        if count > 1:
            message = f"this gate has two criteria `{name}`"
            yield Problem(Code.DUPLICATE_NAME, message, "give each its own id", pointer)
