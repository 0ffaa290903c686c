"""The fixed words of definitions. They are apart from the models, which are slower to load."""

CONFIG_FILE = ".syncd.yaml"
KINDS = ("directive", "path", "helper", "suite")

# What a path names in place of a step, to end the walk.
END = "end"

# The keys that make a directive a specification.
SECTIONS = ("requirements", "acceptance_criteria", "constraints", "external_dependencies")

# Where a definition has assertions.
GATE_ASSERTION_ROUTES = (
    "acceptance_criteria.*.check",
    "steps.*.acceptance_criteria.*.check",
    "contracts.*.acceptance_criteria.*.check",
)
SUITE_ASSERTION_ROUTES = ("assertions.*", "cases.*.assertions.*")

# The contexts of a trigger's helpers, in the order in which they run.
CONTEXTS = ("validation", "execution", "error_handler")
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
POLL_SECONDS = 60

# The keys that say which files a directive applies to, and who may invoke it.
REACH_KEYS = ("applies_to", "always_applies", "manual_only")
