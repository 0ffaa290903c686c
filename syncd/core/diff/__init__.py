"""Compares two revisions of the definitions by meaning."""
