"""Triggers as they are defined."""
