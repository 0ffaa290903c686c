"""The validator: every check that spans files."""
