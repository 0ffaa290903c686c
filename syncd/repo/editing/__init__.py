"""Edits definitions in place, keeping comments and layout."""
