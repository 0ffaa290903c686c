"""The steps of a firing, from the `firing` key of its generated path."""

from typing import Any, NamedTuple

from syncd.core.definitions.documents import Document
from syncd.core.definitions.state import State
from syncd.core.engine.helper_uses import HelperUse
from syncd.core.engine.helper_values import build_arguments


class HelperStep(NamedTuple):
    """One use of a helper. If the helper has no `run`, the step is an agent's."""

    use: HelperUse  # Its document is empty if the step is the directive itself.
    helper: Document
    parameters: Document  # The directive's.

    def build_arguments(self, state: State) -> dict[str, Any]:
        """Return what the helper is called with. Raises BadArguments."""
        return build_arguments(self.helper, self.use.mapping, self.parameters, state)


def read_steps(path: Document) -> dict[str, HelperStep]:
    firing = path["firing"]
    steps = {}
    for position, (name, entry) in enumerate(firing["steps"].items()):
        use = HelperUse(name, position, entry["use"])
        steps[name] = HelperStep(use, entry["helper"], firing["parameters"])
    return steps
