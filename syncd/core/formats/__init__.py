"""Reads and writes text, YAML, JSON and CSV, and checks values against schemas."""
