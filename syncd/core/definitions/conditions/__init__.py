"""Conditions on state: their model, parsers and logic."""
