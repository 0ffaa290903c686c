"""The types of the public JSON replies."""
