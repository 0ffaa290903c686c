"""Writes findings and paths in other programs' formats."""
