"""Where a document names something, and the kind of what it names.

Renames, reviews and an editor's completion all go by these. The routes that `check` follows as
references come from its own table.
"""

from syncd.core.definitions.parse import REFERENCE_ROUTES
from syncd.core.definitions.paths.rules import TARGET_ROUTES

# A `target` is a step of the same path, or `end`. A `step` may also lie in a call, as CALL.STEP.
NAME_ROUTES = {
    "config": {
        "judge": "model",
        "require.*.paths.*": "path",
        "require.*.follow_up.path": "path",
    },
    "directive": {
        **REFERENCE_ROUTES["directive"],
        "acceptance_criteria.*.requirement_ids.*": "requirement",
        "requirements.*.parent_id": "requirement",
        "external_dependencies.*.required_by.*": "requirement",
    },
    "helper": REFERENCE_ROUTES["helper"],
    "path": {
        **REFERENCE_ROUTES["path"],
        **dict.fromkeys(TARGET_ROUTES, "target"),
        "steps.*.independent_of.*": "step",
        "contracts.*.depends_on.*": "contract",
        "contracts.*.independent_of.*": "contract",
        "contracts.*.requirement_ids.*": "requirement",
        "contracts.*.acceptance_criteria.*.requirement_ids.*": "requirement",
        "contracts.*.criteria.*": "criterion",
    },
    "suite": REFERENCE_ROUTES["suite"],
}
# These start from one of a suite's assertions, inside any `not`.
ASSERTION_ROUTES = {"follows": "path", "skill_used": "directive", "visits.*": "step"}
REPORTS_ROUTE = "cases.*.reports"  # A map whose keys are steps.


def find_named_kind(document_kind: str, route: str) -> str | None:
    """Return the kind of thing that the value at a route names."""
    if document_kind == "suite":
        for ending, kind in ASSERTION_ROUTES.items():
            if route.endswith((f"assertions.*.{ending}", f".not.{ending}")):
                return kind
    return NAME_ROUTES[document_kind].get(route)
