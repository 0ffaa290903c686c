"""Writes findings, changes and paths in other programs' formats."""
