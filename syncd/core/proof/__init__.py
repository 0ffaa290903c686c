"""Proves that no walk of a path can get stuck."""
