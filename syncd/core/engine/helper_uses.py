"""The helpers that a directive with a trigger runs, and their order."""

from typing import NamedTuple

from syncd.base.wording import free_name
from syncd.core.definitions.constants import CONTEXTS, END
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import expand_helpers


class HelperUse(NamedTuple):
    """One entry in a directive's `helpers`."""

    id: str  # of its step
    position: int  # in that list
    document: Document

    @property
    def helper(self) -> str:
        return str(self.document["name"])

    @property
    def context(self) -> str:
        return str(self.document.get("execution_context", "execution"))

    @property
    def mapping(self) -> Document:
        mapping: Document = self.document.get("parameters_mapping", {})
        return mapping


def list_helper_uses(directive: Document) -> list[HelperUse]:
    """Return a directive's helpers in the order in which they run, each with a unique id."""

    def run_order(use: HelperUse) -> tuple[int, int]:
        return CONTEXTS.index(use.context), use.document.get("sequence_order", use.position + 1)

    listed = [
        HelperUse(document["name"], position, document)
        for position, document in enumerate(expand_helpers(directive))
    ]
    runnable = [use for use in listed if use.context in CONTEXTS]
    taken = {END}
    uses = []
    for use in sorted(runnable, key=run_order):
        step_id = free_name(use.id, taken)
        taken.add(step_id)
        uses.append(use._replace(id=step_id))
    return uses
