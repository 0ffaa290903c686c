"""Warnings of what would silently defeat a file of instructions."""
