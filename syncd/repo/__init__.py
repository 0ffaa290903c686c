"""A checkout, its revisions, and what edits and shares them."""
