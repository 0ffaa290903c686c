"""Directives and paths as they are defined."""
