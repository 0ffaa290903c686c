"""The fixed words and defaults of triggers."""

# The contexts of a trigger's helpers, in the order in which they run.
CONTEXTS = ("validation", "execution", "error_handler")
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
POLL_SECONDS = 60
