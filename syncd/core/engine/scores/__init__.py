"""Pass rates, and whether two sets of results differ."""
