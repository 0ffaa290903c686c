"""Pass rates, the limits that they must keep, and whether two sets of results differ."""
