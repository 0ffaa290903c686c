"""Reads, writes and edits YAML."""
