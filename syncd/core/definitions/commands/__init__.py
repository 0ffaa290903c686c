"""Commands in definitions, and what their programs make of a value that is filled in."""
